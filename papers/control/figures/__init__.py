"""Figures 1 to 5. The paper gives no parameters, so each states its own and tests its caption."""
