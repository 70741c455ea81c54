name: Kestinwold Institute
as_of: 2026-12-13
teams:
- Welfare
- Accounting
- Governance
- Personnel
- Outreach
- Registry
