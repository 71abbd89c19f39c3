"""The experiments of "Regret Is Weighted Forgetting": Tables 3 to 6 and section 7.1."""
