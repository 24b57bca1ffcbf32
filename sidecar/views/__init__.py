"""What a person is shown, and in which words. The dashboard and the commands both render these."""
