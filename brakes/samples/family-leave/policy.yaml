# After the employee test of the US Family and Medical Leave Act (29 CFR 825.110). It is simplified:
# breaks in service, military leave and airline crews have rules of their own. It is not legal advice.
name: family-leave
description: Whether an employee may take job-protected family or medical leave.

facts:
  employer_type:
    type: choice
    choices: [private company, public agency, school]
    question: What kind of employer does the employee work for?
  employer_size:
    type: integer
    question: How many people does the employer employ?
    min: 1
  start_date:
    type: date
    question: On what date did the employee start work?
    aliases: [hired, hire date]
  hours_worked:
    type: number
    unit: hours
    question: How many hours did the employee work in the last 12 months?
    min: 0
    max: 8784
  staff_nearby:
    type: integer
    question: How many employees work within 75 miles of the worksite?
    min: 1

criteria:
  covered_employer:
    when: employer_type in ["public agency", "school"] or employer_size >= 50
    description: A public agency, a school, or a private employer of 50 or more
  long_enough:
    when: months_since(start_date) >= 12
    description: Employed for at least 12 months when the leave starts
  enough_hours:
    when: hours_worked >= 1250
    description: At least 1,250 hours worked in the 12 months before the leave
  large_worksite:
    when: staff_nearby >= 50
    description: At least 50 employees within 75 miles
