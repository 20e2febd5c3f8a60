name: sales-lead
description: Which made-up leads are worth a call from a made-up sales team.

facts:
  employees:
    type: integer
    question: How many employees does the company have?
    aliases: [headcount, company size]
    min: 1
  revenue:
    type: money
    unit: USD per year
    question: What is the company's annual revenue?
    aliases: [turnover]
    min: 0
  has_budget:
    type: boolean
    question: Does the company have a budget for this purchase?

criteria:
  big_enough: {when: employees >= 200 or revenue >= 25000000, description: 200 staff or $25 million a year}
  can_buy: {when: has_budget, description: Has a budget}
