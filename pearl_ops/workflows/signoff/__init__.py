"""Put a finding to the test: reviews, comparisons and requirements."""
