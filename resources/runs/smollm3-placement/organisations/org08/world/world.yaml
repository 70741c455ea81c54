name: Pellanwold Energy
as_of: 2026-12-19
teams:
- People
- Field Services
- Legal
- Generation
- Trading
- Finance
