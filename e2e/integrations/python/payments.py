"""The backend of the tools in docs/python.md. It prints each refund, for the test to count."""


def refund(order, amount):
    print("Ran:", order, amount)
    return f"Refunded {amount} for {order}"
