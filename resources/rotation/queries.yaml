# What an agent might ask. `origin` is `authored`, or the run and transcript that a query was taken from.
- {origin: authored, query: session test fails with unknown signing key}
- {origin: authored, query: which signing key should login and orders use}
- {origin: authored, query: signingKeyId trustedKeyId value}
- {origin: authored, query: token verification failure}
- {origin: authored, query: current production key}
- {origin: authored, query: key rotation}
