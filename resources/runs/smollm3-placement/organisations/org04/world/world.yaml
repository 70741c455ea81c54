name: Quarrinfirth Freight
as_of: 2026-06-02
teams:
- Key Accounts
- Controlling
- Legal
- People
- Fleet
- Tracing
