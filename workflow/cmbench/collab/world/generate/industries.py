"""Word lists for each industry: its companies, teams, documents and concepts.

A concept's first line has its name, a measure, the measure's range and its form. Four rival definitions follow, in
which `<a|b>` is a choice. They differ in their telling words, so that the scorer can place a paraphrase.
"""

from typing import NamedTuple


class Industry(NamedTuple):
    """One industry's word lists. `teams` has the possible names of its commercial, operating and service teams."""

    trades: str
    teams: str
    areas: str
    concepts: str


INDUSTRIES = {
    "freight": Industry(
        "Haulage, Freight, Logistics",
        "Key Accounts, Tenders; Dispatch, Fleet; Customer Care, Tracing",
        "Depot, Linehaul, Routing, Carriage",
        """
on-time delivery | rate | 78-98 | #%
  a drop signed for inside the booked slot; a load that reaches the gate by <noon|dusk> on the promised date
  a consignment scanned out before the cut-off; goods unloaded within <2|3|4> hours of the estimate
damaged consignment | average cost | 2-18 | ¤ # thousand
  freight refused at the door as broken; a pallet photographed with torn wrapping at any hub
  a shipment on which the insurer pays out; cargo that loses over <5|10|15>% of its declared worth
empty run | average length | 20-90 | # km
  a trip with nothing on the trailer; any leg that earns no revenue
  a journey below <10|15|20>% of payload; a return to base carrying only packaging
idle vehicle | share | 4-22 | #%
  a lorry parked for <3|5|7> days running; a tractor unit with no driver rostered
  any truck waiting on workshop parts; a van that logged no mileage last week
""",
    ),
    "hospitals": Industry(
        "Clinics, Hospitals, Health Group",
        "Commissioning, Referrals; Nursing, Clinical Services; Patient Safety, Quality",
        "Ward, Theatre, Triage, Outpatient",
        """
readmission | rate | 4-20 | #%
  an unplanned stay within <14|28|30> days of going home; a second spell for the same diagnosis
  any return through the emergency department; an overnight bed needed for a surgical complication
missed appointment | rate | 3-19 | #%
  a slot for which the patient never turns up; a booking dropped with under <24|48> hours of notice
  an arrival too late to be seen; a consultation that ends with no clinical note
delayed discharge | average length | 6-40 | # hours
  a patient still in bed after being declared fit; a departure held up by pharmacy or transport
  a stay that outlasts the planned date; a wait for a care home place beyond <2|3|5> nights
available bed | share | 5-24 | #%
  one that is cleaned and staffed at midnight; any funded place without an occupant
  a space not reserved for elective surgery; one shown green on the morning site report
""",
    ),
    "software": Industry(
        "Software, Systems, Cloudworks",
        "Growth, Partnerships; Engineering, Platform; Customer Success, Support",
        "Release, Roadmap, Hosting, Onboarding",
        """
active user | share | 35-80 | #%
  someone who signed in during the past <7|14|30> days; a person holding a paid seat
  anyone who has saved or shared a project; a profile with a verified email address
service outage | average length | 12-70 | # minutes
  a spell of failed health probes in two zones; any fault that pages the duty engineer
  an error rate above <2|5|10>% of requests; downtime announced on the public status board
converted trial | rate | 6-30 | #%
  a pilot whose first invoice has cleared; an evaluation in which card details were entered
  a workspace still used after <45|60|90> days; a prospect who accepts an annual quote
critical bug | average age | 3-25 | # days
  a defect that corrupts or exposes data; a flaw with no known workaround
  any regression that blocks a launch; a problem raised by <3|5|8> enterprise tenants
""",
    ),
    "retail": Industry(
        "Stores, Outfitters, Grocers",
        "Merchandising, Buying; Store Operations, Supply Chain; Customer Relations, Loyalty",
        "Range, Checkout, Warehouse, Seasonal",
        """
stockout | rate | 2-18 | #%
  a bare shelf found on the morning walk; a line with zero units in the inventory system
  an online pick that needs a substitute; a product unsold for <2|3|4> trading days
comparable store | share | 60-92 | #%
  a shop open for <12|13|15> full months; a branch whose floor area is unchanged
  any outlet that traded through both winters; a site with no refit or relocation pending
repeat shopper | average basket | 22-85 | ¤ #
  a cardholder who has redeemed a voucher; anyone with <3|4|6> receipts in a year
  a household that buys both online and in person; a visitor who comes back the same season
clearance item | average markdown | 20-65 | #%
  stock priced below landed cost; an article dropped from the next catalogue
  anything held in the warehouse past <16|20|26> weeks; goods that carry a yellow sticker
""",
    ),
    "insurance": Industry(
        "Mutual, Assurance, Underwriters",
        "Distribution, Broking; Underwriting, Actuarial; Claims Handling, Member Services",
        "Reserving, Renewal, Treaty, Exposure",
        """
settled claim | average duration | 12-60 | # days
  a loss for which the last payment has gone out; a file that the adjuster has closed
  a case where the offer was accepted in writing; a matter with no reserve left against it
lapsed policy | rate | 4-22 | #%
  cover with a premium unpaid for <30|45|60> days; a contract not renewed at its anniversary
  a plan whose direct debit was withdrawn; one for which the final warning letter has expired
large loss | average cost | 110-480 | ¤ # thousand
  an event that triggers reinsurance; damage above <2|3|5> times the annual premium
  any total write-off of a building; a casualty referred to the executive committee
suspected fraud | rate | 2-16 | #%
  a submission flagged by the screening model; a file passed to the investigators
  an account that contradicts the police report; an incident within <10|14|21> days of inception
""",
    ),
    "energy": Industry(
        "Energy, Power, Renewables",
        "Trading, Retail Supply; Networks, Generation; Metering, Field Services",
        "Grid, Tariff, Substation, Turbine",
        """
supply interruption | average length | 25-95 | # minutes
  a loss of power beyond <3|5> minutes; any unplanned trip of a feeder breaker
  a blackout reported by several homes; a voltage dip that earns compensation
vulnerable household | share | 6-26 | #%
  a home that relies on medical equipment; an address with a resident aged over <70|75|80>
  a family on the social tariff; anyone in arrears with a prepayment meter
estimated bill | rate | 5-28 | #%
  a statement issued without a fresh reading; a charge modelled from last winter's usage
  an invoice based on figures phoned in by the occupier; any demand sent while telemetry is down
completed connection | average duration | 15-70 | # days
  a new supply that has been energised; a cable laid and jointed at the boundary
  a job with its safety certificate lodged; works for which the developer has paid in full
""",
    ),
    "education": Industry(
        "College, Institute, Academy",
        "Admissions, Outreach; Registry, Faculty Office; Student Services, Welfare",
        "Campus, Curriculum, Examination, Tuition",
        """
enrolled student | average fee | 6-24 | ¤ # thousand
  a learner who has paid the first instalment; anyone on a class list at the census date
  an applicant who accepted an unconditional offer; a person taking at least <30|40|60> credits
early leaver | rate | 4-22 | #%
  someone absent for <4|6|8> weeks without contact; a learner who files a withdrawal form
  anyone who skips the end-of-term exams; an entrant who does not return for the second year
graduate placement | rate | 55-92 | #%
  paid work within <6|9|15> months of finishing; a job that requires a degree
  any employment or further study reported in the survey; a post confirmed by the employer
viable course | share | 62-94 | #%
  a programme with <12|15|18> or more starters; one whose fees cover its teaching costs
  a subject with a permanent lecturer assigned; any syllabus that holds outside accreditation
""",
    ),
    "hotels": Industry(
        "Hotels, Resorts, Inns",
        "Reservations, Events; Housekeeping, Front Office; Guest Relations, Concierge",
        "Lobby, Banqueting, Lodging, Amenity",
        """
occupied room | rate | 55-92 | #%
  one with a guest checked in at midnight; any that is paid for, even by a no-show
  one whose key card was used; any that needs fresh linen the following morning
group booking | average value | 5-38 | ¤ # thousand
  a block of <8|10|12> or more rooms; a party billed to a single master folio
  any stay tied to a wedding or conference; a reservation made through a tour operator
late cancellation | rate | 3-19 | #%
  a stay called off within <24|48|72> hours of arrival; a withdrawal that forfeits the deposit
  a release too close to resell; any notice received after the reminder email
returning guest | share | 14-48 | #%
  a traveller with an earlier stay at the same property; any member of the rewards club
  a visitor seen twice in <18|24|36> months; someone who rebooks directly at the desk
""",
    ),
    "manufacturing": Industry(
        "Castings, Components, Toolworks",
        "Sales, Estimating; Production, Maintenance; Quality, Inspection",
        "Foundry, Tooling, Assembly, Plant",
        """
defective part | rate | 2-16 | #%
  a piece outside the drawing's tolerance; anything sent to the scrap bin
  a unit that needs rework before shipping; a component rejected by the buyer on receipt
line stoppage | average length | 8-55 | # minutes
  a halt longer than <5|10|15> minutes; any pull of the emergency cord
  a breakdown that calls out a fitter; a pause caused by missing material
finished batch | average weight | 120-680 | # kg
  a lot that has passed final testing; a run packed and labelled for dispatch
  output booked into the warehouse ledger; a job whose last machining step is done
overdue order | average delay | 3-24 | # days
  one unshipped after the acknowledged date; one that misses the day first requested
  a job more than <2|3|5> shifts behind schedule; any that incurs a penalty clause
""",
    ),
    "banking": Industry(
        "Savings, Credit Union, Lending",
        "Branch Network, Origination; Credit Risk, Treasury; Collections, Member Care",
        "Mortgage, Liquidity, Deposit, Counter",
        """
defaulted loan | rate | 2-15 | #%
  a debt <60|90|120> days past due; an advance handed to a recovery agent
  any facility whose borrower is insolvent; a balance that has been partly written off
dormant account | average balance | 140-860 | ¤ #
  one with no transaction for <12|18|24> months; one whose post comes back undelivered
  a deposit whose holder ignores two notices; any with online access switched off
approved application | rate | 42-84 | #%
  a request that passes the scorecard; a case signed off by an underwriter
  one for which a binding offer was issued; a proposal whose funds have been drawn
suspicious payment | average value | 4-32 | ¤ # thousand
  a transfer stopped by sanctions screening; a sum over <5|8|10> times the usual size
  any debit that the holder disputes; cash split across several branches in one day
""",
    ),
    "farming": Industry(
        "Growers, Orchards, Farms",
        "Wholesale, Export; Agronomy, Packhouse; Food Safety, Grower Liaison",
        "Harvest, Irrigation, Nursery, Coldstore",
        """
premium crate | share | 30-72 | #%
  fruit with no visible blemish; produce chilled within <2|4|6> hours of picking
  a box that meets the supermarket's size band; any that tests high for sugar
failed crop | average area | 4-30 | # hectares
  a planting that yields under <40|50|60>% of plan; a field ploughed in before ripening
  a sowing on which insurance is claimed; any stand lost to frost or blight
certified grower | share | 45-88 | #%
  a farm that has passed an outside audit; a member with a complete spray diary
  a holding free of synthetic inputs for <2|3> years; anyone who attended the hygiene training
rejected load | rate | 2-17 | #%
  a trailer turned away at the weighbridge; a delivery with residue above the legal limit
  a shipment that arrives too warm; any lot diverted to animal feed
""",
    ),
    "telecoms": Industry(
        "Telecom, Broadband, Fibre",
        "Consumer Sales, Channel; Network Operations, Rollout; Helpdesk, Service Assurance",
        "Spectrum, Roaming, Exchange, Handset",
        """
dropped call | rate | 2-14 | #%
  a conversation cut off by a failed handover; one redialled within <20|30|60> seconds
  any session that ends without a hang-up signal; a link on which audio goes silent both ways
covered address | share | 58-96 | #%
  premises with fibre at the kerb; a home that can be connected in <10|15|20> working days
  any building with a usable indoor signal; a postcode listed on the availability checker
lost subscriber | rate | 3-19 | #%
  a person who ports a number away; a line with no top-up for <60|90|180> days
  anyone who has sent back the router; a contract ended for unpaid bills
repeat fault | average duration | 5-44 | # hours
  a second ticket within <7|14|28> days; trouble that needs another engineer visit
  any alarm that recurs on the same cabinet; a repair that the caller reopens
""",
    ),
}
