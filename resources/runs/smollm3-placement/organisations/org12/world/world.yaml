name: Rendalcroft Farms
as_of: 2026-12-02
teams:
- Wholesale
- Grower Liaison
- Packhouse
- Governance
- Controlling
- Personnel
