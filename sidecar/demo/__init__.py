"""Stand-ins for the store and the gateways. They share no code with the service that they test."""
