"""The search for multipliers. It only proposes: the kernel checks the sum."""
