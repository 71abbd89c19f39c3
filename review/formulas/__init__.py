"""From TeX mathematics to trees, and from trees to the claim language."""
