name: Lomberfirth Components
as_of: 2026-02-08
teams:
- Estimating
- Human Resources
- Governance
- Maintenance
- Quality
- Accounting
