name: tenancy-check
description: A made-up letting agent's check of a new tenant.

facts:
  born:
    type: date
    question: What is the applicant's date of birth?
    aliases: [date of birth]
  gross_pay:
    type: money
    unit: GBP per month
    question: What is the applicant's gross pay?
    aliases: [gross pay]
    min: 0
  rent:
    type: money
    unit: GBP per month
    question: What is the monthly rent?
    min: 0

criteria:
  adult: {when: years_since(born) >= 18, description: Aged 18 or over}
  affordable: {when: gross_pay >= 2.5 * rent, description: Gross pay is at least 2.5 times the rent}
