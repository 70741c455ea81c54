name: Pellanhurst Resorts
as_of: 2026-11-25
teams:
- Front Office
- Controlling
- Events
- Concierge
- Legal
- Personnel
