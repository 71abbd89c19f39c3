""" "Control when confidence is costly" (Olivos Castillo, Schrater and Pitkow): its checks and its figures."""
