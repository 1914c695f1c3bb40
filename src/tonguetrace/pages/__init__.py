"""The viewer and the reports: pages that need no network."""
