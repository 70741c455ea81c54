name: Marrevfell Software
as_of: 2026-03-01
teams:
- Growth
- Accounting
- Engineering
- Legal
- People
- Customer Success
