"""The commits of a repository: their order, dates, people, and what their messages say."""
