from tests.agents import AGE, NO_MISSED_PAYMENT, finding, trusting
from tests.files.makers import pdf

TABLE = """id,name,email,age,annual_income,missed_payment
ann,Ann Lee,ann@example.org,34,,no
bo,Bo Ray,,40,31000,no
cy,Cy Diaz,,,,no
"""
PAYSLIP = pdf(
    [(60, 60, "I am 34 years old."), (60, 300, "Pay is $52,000 a year."), (60, 500, "I have never missed a payment.")]
)
CONFLICT = "I am 34 years old.\nI earn $48k a year.\nMy income is $30,000 a year.\nI have never missed a payment."

reader = trusting(
    AGE,
    NO_MISSED_PAYMENT,
    finding("annual_income", 52000, "Pay is $52,000", confidence=0.5),
    finding("annual_income", 48000, "I earn $48k a year."),
    finding("annual_income", 30000, "My income is $30,000"),
)
