"""What frameworks do with code that nothing is seen to call, as tables of rules over resolved names."""
