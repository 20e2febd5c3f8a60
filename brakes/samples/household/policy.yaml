# After the US rules for free and reduced-price school meals (7 CFR part 245), for the 48 contiguous states.
# It is simplified to show a list, a table by date and named values. Do not decide real cases with it.
name: school-meals
facts:
  members:
    type: list
    question: Who lives in the household?
    of:
      name: {type: text, question: "What is this person's name?"}
      at_school: {type: boolean, question: "Is this person a pupil at school?"}
      income: {type: money, unit: USD per year, question: "What is this person's income before tax?", min: 0}
  snap: {type: boolean, question: "Does anyone in the household receive SNAP?"}
  homeless: {type: boolean, question: "Is the household homeless?"}
constants:
  poverty_guideline:  # for each school year
    2024-07-01: {first_person: 15060, each_other_person: 5380}
    2025-07-01: {first_person: 15650, each_other_person: 5500}
values:
  household_income: sum(m.income for m in members)
  guideline: poverty_guideline.first_person + poverty_guideline.each_other_person * (len(members) - 1)
  limit: ceil(guideline * 1.85)
  free_meals: snap or household_income <= ceil(guideline * 1.30)
  pupils: count(m.at_school for m in members)
criteria:
  has_pupil: {when: any(m.at_school for m in members), description: A child attends school}
  low_income: {when: snap or household_income <= limit, description: Receives SNAP or has a low income}
refer_when:
  when: homeless
  description: The school's liaison certifies a homeless child
examples:
  at the limit for three:
    as_of: 2025-09-01
    fields:
      members: [{at_school: no, income: 49303}, {at_school: yes, income: 0}, {at_school: yes, income: 0}]
      snap: no
      homeless: no
    expected: eligible
    values: {limit: 49303, free_meals: no, pupils: 2}
  one wage is already too high:
    as_of: 2025-09-01
    fields:
      members: [{at_school: no, income: 60000}, {at_school: no}, {at_school: yes}]
      snap: no
      homeless: no
    expected: ineligible
  a wage is missing:
    as_of: 2025-09-01
    fields:
      members: [{at_school: no}, {at_school: yes, income: 0}]
      snap: no
      homeless: no
    expected: needs_input
    missing: [members.1.income]
