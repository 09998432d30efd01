"""The parts of Rails that are languages of their own: routes, filters, schemas and views."""
