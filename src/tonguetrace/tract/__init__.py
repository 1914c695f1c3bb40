"""The tongue model: its parameters, outline, surface and constrictions, and the head around it."""
