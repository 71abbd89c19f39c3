"""How much regret a representation forces, after Bennett, "Regret Is Weighted Forgetting"."""

from .floor import regret_floor

__all__ = ["regret_floor"]
