name: Brindaldale Mutual
as_of: 2026-02-07
teams:
- Distribution
- Member Services
- Finance
- Underwriting
- People
- Governance
