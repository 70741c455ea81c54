name: Brindalcombe Health Group
as_of: 2026-05-04
teams:
- People
- Nursing
- Commissioning
- Legal
- Accounting
- Patient Safety
