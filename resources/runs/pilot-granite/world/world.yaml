name: Rendalmont Software
as_of: 2026-10-04
teams:
- Platform
- Finance
- Compliance
- Customer Success
- Partnerships
- People
