{
 "name": "personal-loan",
 "facts": {
  "age": {
   "type": "integer",
   "question": "How old is the applicant?"
  },
  "annual_income": {
   "type": "money",
   "question": "What is the applicant's current annual income?"
  },
  "missed_payment": {
   "type": "boolean",
   "question": "Has the applicant missed a payment?"
  }
 },
 "criteria": {
  "adult": "age >= 21",
  "earns_enough": "annual_income >= 40000",
  "good_standing": "not missed_payment"
 }
}
