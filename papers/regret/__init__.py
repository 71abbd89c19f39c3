"""Bennett, "Regret Is Weighted Forgetting" (2026): the checks that need Python, and the experiments."""
