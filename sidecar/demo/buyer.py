"""The made-up buyer on every order and payment."""

FIRST_NAME = "Zoë"
LAST_NAME = "Examplesdottir"
NAME = f"{FIRST_NAME} {LAST_NAME}"
EMAIL = "zoe.buyer@example.com"
PHONE = "+442079460958"
STREET = "17 Specimen Street"
CITY = "Sampleton"
POSTCODE = "SA1 9ZZ"
COUNTRY = "GB"
IP_ADDRESS = "203.0.113.77"

# None of these may reach the service's database or logs.
PERSONAL_DETAILS = (LAST_NAME, EMAIL, PHONE, STREET, CITY, POSTCODE, IP_ADDRESS)
