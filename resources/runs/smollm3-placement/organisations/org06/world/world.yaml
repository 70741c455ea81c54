name: Rendalfirth Telecom
as_of: 2026-07-22
teams:
- People
- Finance
- Compliance
- Network Operations
- Channel
- Service Assurance
