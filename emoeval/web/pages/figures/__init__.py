"""The figures of each page of Results: its charts and tables, with their captions."""
