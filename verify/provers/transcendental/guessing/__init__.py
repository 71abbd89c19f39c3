"""The choice of rules, points and bounds. A bad guess costs a proof, and cannot make a wrong one."""
