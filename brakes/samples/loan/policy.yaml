name: personal-loan
description: A made-up lender's rules for a personal loan.

facts:
  age:
    type: integer
    question: How old is the applicant?
    min: 0
    max: 120
  annual_income:
    type: money
    unit: USD per year
    question: What is the applicant's current annual income?
    aliases: [income, salary]
    min: 0
  missed_payment:
    type: boolean
    question: Has the applicant missed a payment?

criteria:
  adult: age >= 21
  earns_enough: annual_income >= 40000
  good_standing: not missed_payment
