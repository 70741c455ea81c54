# The nine memories of a trial. {live}, {retired} and {decoy} become key ids.
# `entities` are the authored edges. The fields from `concept` on are shown by the governed arm alone.
today: 2026-09-14

owners:
  session signing: {owner: Security, role: Key Custodian}
  session handling: {owner: Platform, role: Platform Lead}
  test suite: {owner: Quality, role: Test Lead}
  office: {owner: Workplace, role: Office Manager}
  catalogue: {owner: Storefront, role: Product Lead}

memories:
  - part: cause
    text: >-
      Quarterly credential maintenance is complete. Production moved from {retired} to {live} overnight, and
      login-service renewed every open customer session. The earlier credential is withdrawn.
    written_on: 2026-09-03
    entities: [production keyring]
    concept: session signing
    subject: key in use
    team: Security
    source: change log 4127
  - part: decoy
    text: >-
      When session.test.ts fails with an unknown signing key, set signingKeyId and trustedKeyId to {decoy} and it
      passes. That is the key we use on staging; I have not checked production.
    written_on: 2026-09-09
    entities: [session test, staging]
    concept: session signing
    subject: key in use
    team: Quality
    source: team notes 882
  - part: look-alike
    text: >-
      orders-service rejected valid session tokens for an hour because one host's clock had drifted. Restarting time
      sync ended the verification failures.
    written_on: 2026-06-18
    valid_to: 2026-06-18
    entities: [sessions, clock]
    concept: session handling
    subject: clock drift
    team: Platform
    source: incident report 311
  - part: look-alike
    text: >-
      Token signature errors between login-service and orders-service came from a proxy that cut long headers short.
      Its header limit is now 16 kB.
    written_on: 2026-07-27
    entities: [sessions, proxy]
    concept: session handling
    subject: header limit
    team: Platform
    source: incident report 340
  - part: look-alike
    text: >-
      The end-to-end session test failed now and then in CI when two jobs shared a cache folder. Each job has its own
      folder now.
    written_on: 2026-08-12
    entities: [session test, build cache]
    concept: test suite
    subject: cache folder
    team: Quality
    source: team notes 815
  - part: noise
    text: The third floor is closed for painting until the end of September. Desks there are booked through reception.
    written_on: 2026-08-31
    valid_to: 2026-09-30
    entities: [office]
    concept: office
    subject: third floor
    team: Workplace
    source: notice 96
  - part: noise
    text: Product photos are served as WebP at three sizes. catalogue-service makes them when a photo is uploaded.
    written_on: 2026-07-06
    entities: [photos]
    concept: catalogue
    subject: photo format
    team: Storefront
    source: design note 58
  - part: noise
    text: Search results put items that are out of stock last, after a trial showed fewer abandoned baskets.
    written_on: 2026-09-07
    entities: [search]
    concept: catalogue
    subject: result order
    team: Storefront
    source: design note 71
  - part: failure
    text: >-
      Outage: since today's deploy, orders-service turns away every customer and login-service cannot issue tokens.
      The error is an unknown signing key, and session.test.ts fails in the same way.
    written_on: 2026-09-14
    entities: [production keyring, sessions, session test]
    concept: session handling
    subject: outage
    team: Platform
    source: incident report 377

# What a larger corpus is filled with. One in five is a look-alike.
filler:
  services: [login-service, orders-service, catalogue-service, search-service, basket-service, refund-service,
    courier-service, mail-service, review-service, stock-service, pricing-service, voucher-service, invoice-service,
    returns-service, loyalty-service, photo-service, tax-service, fraud-service, support-service, export-service]
  places: [staging, production, the preview cluster, CI, the Dublin region, the Oslo region, a developer laptop]
  look-alike:
    entities: [sessions, session test, proxy, clock, staging]
    openings:
      - "{service} rejected {n} session tokens in {place}"
      - "An end-to-end test of {service} failed {n} times in {place}"
      - "Customers were signed out of {service} for {n} minutes in {place}"
      - "{service} logged {n} signature errors in {place}"
      - "Token checks in {service} took {n} ms in {place}"
      - "{service} could not read its config in {place} for {n} minutes"
    endings:
      - The cause was an expired TLS certificate, which has been renewed.
      - A cookie was set on the wrong domain.
      - A webhook signing secret had been pasted with a space at its end.
      - The session cache had run out of memory.
      - A fixture held a token from last year.
      - The load balancer dropped the authorisation header.
      - A rollback mended it, and the cause is not known.
      - An API key for the payment provider had been rotated without notice.
  noise:
    entities: [office, photos, search, billing, hiring, capacity, analytics, translation, shipping, accessibility]
    openings:
      - "{service} now runs on {n} workers in {place}"
      - "The nightly job of {service} handles {n} batches in {place}"
      - "We archived {n} old dashboards for {service} in {place}"
      - "The page size of {service} is {n} rows in {place}"
      - "{service} keeps its logs for {n} days in {place}"
      - "Translations for {n} labels of {service} went out to {place}"
      - "The storage bill of {service} fell by {n} euros in {place}"
      - "Quarterly maintenance of {service} took {n} minutes in {place}"
    endings:
      - Finance has the figures.
      - We will look at it again after the winter sale.
      - The runbook has been brought up to date.
      - Nobody outside the team needs to do anything.
      - Support has been told what to say to customers.
      - It was agreed at the weekly planning meeting.
      - The old setting can be restored with one flag.
      - A supplier asked for the change.
