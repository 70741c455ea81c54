name: Rendalhurst Outfitters
as_of: 2026-08-02
teams:
- Accounting
- Legal
- Supply Chain
- Buying
- Loyalty
- Human Resources
