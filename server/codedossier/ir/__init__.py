"""What a file says about calls, and what that evaluates to, in forms that are the same for every language."""
