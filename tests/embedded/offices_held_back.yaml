# Made-up, model-written and model-labelled cases.
- name: pet-adoption
  facts:
    home: {type: choice, choices: [house, flat, mobile home], question: "What kind of home does the applicant live in?"}
    garden: {type: boolean, question: "Does the applicant's home have a garden?"}
    pets: {type: integer, question: "How many pets does the household already have?"}
    alone: {type: number, unit: hours per day, question: "How long would the dog be left alone?"}
    vet: {type: text, question: "Which veterinary practice does the applicant use?"}
  cases:
    - text: |
        Hello! We've fallen for Biscuit on your website. We're in a three-bed semi with a big fenced lawn out the back. We have two cats and an elderly spaniel, all looked after by Oakwood Vets. He'd be by himself for three hours each day while I do my shift. Can we come and meet him?
      facts: {home: house, garden: true, pets: 3, alone: 3, vet: Oakwood Vets}
    - text: |
        Adoption questionnaire
        Applicant: Nadia Brandt
        Property: Second-floor apartment
        Garden or yard: None
        Children at home: 2
        Animals at home now: 0
        Hours of exercise you can give daily: 1.5
        Hours dog would be unattended daily: 4
        Your vet:
      facts: {home: flat, garden: false, pets: 0, alone: 4, vet: null}
    - text: |
        Home check 9/1. Detached bungalow, tidy. Rear gdn secure, 6ft fence. Appl out 2 hrs every a.m. + 2.5 hrs every p.m., dog on own both times. Had 2 labs in the past. Forgot to ask re current animals / vet, will ring.
      facts: {home: house, garden: true, pets: null, alone: 4.5, vet: null}
    - text: |
        Riverbank Animal Clinic
        Garden House, 5 Mill Road
        11 January 2027

        Mr Colin Frey has been our client for six years. His household's only animal, a rabbit aged 4, is vaccinated and in good condition. We know of no reason why he should not adopt a dog.
      facts: {home: null, garden: null, pets: 1, alone: null, vet: Riverbank Animal Clinic}
    - text: |
        Volunteer: Where do you live?
        Caller: In a static caravan, all year round. No garden, only a parking space, but my mum has a lovely one down the road.
        Volunteer: Other animals?
        Caller: One budgie, that's it.
        Volunteer: How long would the dog be on its own?
        Caller: Anything from two to six hours, depends on the rota.
      facts: {home: mobile home, garden: false, pets: 1, alone: null, vet: null}
    - text: |
        Meet Juno, 5 years old
        Juno would do best in a house with a garden and at most one other pet. She should not be left for more than 4 hours a day. She has been checked and neutered by our partners at Hilltop Veterinary Centre. Fill in the form below to tell us about yourself.
      facts: {home: null, garden: null, pets: null, alone: null, vet: null}
    - text: |
        Hi, an update to my form. I listed three pets, but our hamster has sadly died, so it's just the two guinea pigs. We've also left Abbey Vets and are now registered with Northgate Pet Care. We're still in the flat, though we hope to buy a house next year.
      facts: {home: flat, garden: null, pets: 2, alone: null, vet: Northgate Pet Care}
    - text: |
        Applicant summary A-771
        Dwelling            | Terraced house
        Outdoor space       | Private garden, 40 sq m
        Adults              | 2
        Time at work daily  | 8 h
        Dog alone daily     | 90 minutes
        Surgery used        | Cedar Lane Vets
        Previous adoptions  | 1
      facts: {home: house, garden: true, pets: null, alone: 1.5, vet: Cedar Lane Vets}
    - text: |
        Dear rescue, I'm retired and my wife is always in when I'm out, so a dog would never be left on its own at all. We have no animals since we lost old Meg. I spend most of the day in our back garden and would love some company out there. Yours, Harold Finch
      facts: {home: null, garden: true, pets: 0, alone: 0, vet: null}
    - text: |
        Ph. screen: lives in top-floor flat, LL consent seen. No outside space at all. Says dog alone 2h/day but partner, on same call, says 7h/day; not resolved. Has 4 cats, nothing else. Plans to look for a vet nearer home, didn't name current one.
      facts: {home: flat, garden: false, pets: 4, alone: null, vet: null}

- name: home-energy-retrofit
  facts:
    heating: {type: choice, choices: [gas, oil, electricity, wood], question: "What is the main fuel used to heat the property?"}
    floor_area: {type: number, unit: square metres, question: "What is the total floor area of the property?"}
    bill: {type: money, unit: EUR per year, question: "How much does the household spend on energy?", aliases: [energy costs]}
    loft_insulated: {type: boolean, question: "Is the loft insulated?", aliases: [attic insulation]}
    surveyed: {type: date, question: "When was the property's energy assessment carried out?"}
  cases:
    - text: |
        Hello, our cottage is freezing. It's 92 square metres and runs off a kerosene boiler with a tank in the yard. Between that and the electric we hand over €3,100 a year. The assessor came on 18 November 2026 and found nothing but bare boards in the attic, no insulation at all. Can we get help?
      facts: {heating: oil, floor_area: 92, bill: 3100, loft_insulated: false, surveyed: 2026-11-18}
    - text: |
        Energy performance certificate
        Date of inspection   | 3 September 2026
        Date of issue        | 10 September 2026
        Ground floor         | 64 m2
        First floor (top)    | 51 m2
        Main heating         | Boiler and radiators, mains gas
        Roof                 | Pitched, 270 mm mineral wool in loft
        Potential saving     | €480 a year
      facts: {heating: gas, floor_area: 115, bill: null, loft_insulated: true, surveyed: 2026-09-03}
    - text: |
        Advice line 12/1. Caller in all-electric home, storage heaters. Pays flat €185/mth, covers all energy. Doesn't know what's in loft, never been up. No assessment done yet, gave list of assessors. Size "smallish".
      facts: {heating: electricity, floor_area: null, bill: 2220, loft_insulated: null, surveyed: null}
    - text: |
        Shannon Gas & Oil Heating Ltd
        Loft insulation - Boilers - Solar

        Dear Mrs Doyle, thank you for your enquiry of 5 January 2027. As a guide, a typical 110 m2 home spends about €2,400 a year on energy and could save a quarter of it. Ring us to arrange a visit.
      facts: {heating: null, floor_area: null, bill: null, loft_insulated: null, surveyed: null}
    - text: |
        Retrofit grant form
        Year built: 1968
        Site area: 600 m2
        Total internal area: 138 m2
        Primary heat source: Log and pellet stove
        Backup heat: Electric fan heater
        Walls insulated: Yes
        Attic insulated: No
        Energy survey done on: 27/10/2026
        Annual energy spend:
      facts: {heating: wood, floor_area: 138, bill: null, loft_insulated: false, surveyed: 2026-10-27}
    - text: |
        Adviser: How do you heat the place?
        Owner: It was oil until 2022, then we got connected to the gas and that does the lot now.
        Adviser: What do you pay?
        Owner: Fourteen hundred euro a year for gas and nine hundred for electricity. Nothing else.
        Adviser: And the loft?
        Owner: We had it lagged two winters ago, a good thick layer.
      facts: {heating: gas, floor_area: null, bill: 2300, loft_insulated: true, surveyed: null}
    - text: |
        Dear team, the energy assessment was booked for 2 December 2026 but the man was ill, and he finally did it on 16 December 2026. He measured the whole house at 104.5 m2. We'd love to go over to a heat pump like next door, who only pay €1,200 a year. What happens next?
      facts: {heating: null, floor_area: 104.5, bill: null, loft_insulated: null, surveyed: 2026-12-16}
    - text: |
        Brightwatt - Your account
        Tariff: Home Heat Pump (your home is heated by electricity and uses no other fuel)
                                Amount
        Fixed quarterly charge, all usage included    €435.00
        Paid so far this contract                   €1,305.00
        Meter read on 4 January 2027
        Tip: insulating a loft can cut bills by 15%.
      facts: {heating: electricity, floor_area: null, bill: 1740, loft_insulated: null, surveyed: null}
    - text: |
        Assessor's notes, visit made 14/01/2027. Semi-d, 87 m2 total. Oil-fired CH, boiler 25 yrs old. Owner told me loft was done, but on lifting the hatch it is uninsulated. Bills not to hand, owner guesses €2-3k p.a.
      facts: {heating: oil, floor_area: 87, bill: null, loft_insulated: false, surveyed: 2027-01-14}
    - text: |
        Hi, we put 300 mm of sheep's wool in the roof space ourselves, yet our fuel and power together still cost us €50 every week. The extension alone is 24 square metres and it never warms up. Somebody did an energy rating a few years back, I forget when. Any ideas?
      facts: {heating: null, floor_area: null, bill: 2600, loft_insulated: true, surveyed: null}

- name: freight-booking
  facts:
    weight: {type: number, unit: kg, question: "What is the gross weight of the whole shipment?"}
    value: {type: money, unit: USD, question: "What are the goods worth in total?"}
    hazardous: {type: boolean, question: "Does the shipment contain dangerous goods?", aliases: [hazmat]}
    mode: {type: choice, choices: [air, sea, road, rail], question: "How will the goods be transported?"}
    ready: {type: date, question: "When will the goods be ready for collection?"}
  cases:
    - text: |
        Hi Marta, we've got 6 pallets of cotton towels for Rotterdam, 2.4 metric tons gross all together, invoiced at $18,600. Nothing hazardous. No rush, so put them on a ship. You can pick up from February 3, 2027. Let me know the rate. Thanks, Joel
      facts: {weight: 2400, value: 18600, hazardous: false, mode: sea, ready: 2027-02-03}
    - text: |
        COMMERCIAL INVOICE 4471      Date: January 11, 2027
        Item               Qty    Unit price     Amount
        Brass valves       200        21.00    4,200.00
        Gasket kits        100         6.50      650.00
        Total goods, USD                       4,850.00
        Net weight 310 kg        Gross weight 342 kg
      facts: {weight: 342, value: 4850, hazardous: null, mode: null, ready: null}
    - text: |
        Bkg req by ph. 8 drums solvent, UN1263 class 3, DG decl to follow. 210 kg gross each, no other pkgs. FTL truck to Monterrey. Avail for p/u 1/25/27, must deliver by 1/29/27. Quoted $2,900 freight.
      facts: {weight: 1680, value: null, hazardous: true, mode: road, ready: 2027-01-25}
    - text: |
        Pacific Air & Ocean Forwarding
        Dangerous Goods Specialists

        Dear customer, we have opened file 60218 for your shipment of furniture. Please send us the packing list. Note that pieces over 1,000 kg need a crane, and our liability is limited to $500 per package unless you declare a higher value.
      facts: {weight: null, value: null, hazardous: null, mode: null, ready: null}
    - text: |
        Shipper's instructions
        Commodity: Dental instruments
        Service: Airfreight, next flight out
        Actual gross weight: 58.5 kg
        Volumetric weight: 72 kg
        Declared value: USD 27,300
        Restricted or dangerous articles: No
        Cargo ready: January 19, 2027
      facts: {weight: 58.5, value: 27300, hazardous: false, mode: air, ready: 2027-01-19}
    - text: |
        Agent: Still flying it?
        Shipper: No, too dear. We've decided on the freight train to Chicago.
        Agent: When can we collect?
        Shipper: Mid February, give or take.
        Agent: Weight and value?
        Shipper: A thousand pounds gross exactly, and it's worth nine thousand dollars.
      facts: {weight: 453.59, value: 9000, hazardous: null, mode: rail, ready: null}
    - text: |
        Correction to my last email: I said there was no hazmat in the container, but the scooters ship with lithium batteries, which are Class 9 dangerous goods. Also the factory slipped, so they'll be ready March 1, 2027 rather than February 15. Please keep our slot on the vessel from Ningbo.
      facts: {weight: null, value: null, hazardous: true, mode: sea, ready: 2027-03-01}
    - text: |
        Good morning, we have two machines to move, and that's the whole job. The lathe is worth $32,000 and the press $11,500. The lathe weighs 1,900 kg crated; I'm waiting on a figure for the press. Both are drained and classed as non-dangerous. Could you price both truck and rail so we can choose?
      facts: {weight: null, value: 43500, hazardous: false, mode: null, ready: null}
    - text: |
        Booking confirmation
        Equipment       | Curtainsider lorry, door to door
        Goods available | 22 Jan 2027
        ETA             | 26 Jan 2027
        Total gross     | 7,850 kg
        Max payload     | 24,000 kg
        Freight charge  | USD 1,640
        Hazard class    | (shipper to advise)
      facts: {weight: 7850, value: null, hazardous: null, mode: road, ready: 2027-01-22}
    - text: |
        Ops note: perfume consignment going by plane to Dubai, flammable, declared as DG. Total GW 126 kg. Value on invoice $14,200 but shipper's declaration has $41,200, on hold until clarified. Their last shipment was collected 12/14/26.
      facts: {weight: 126, value: null, hazardous: true, mode: air, ready: null}

- name: legal-aid-intake
  facts:
    matter: {type: choice, choices: [family, employment, criminal, debt, immigration], question: "What area of law does the client need help with?"}
    hearing: {type: date, question: "When is the client's next hearing?"}
    represented: {type: boolean, question: "Does the client already have a lawyer for this matter?"}
    savings: {type: money, unit: GBP, question: "How much does the client have in savings?"}
    dependants: {type: integer, question: "How many dependants does the client have?"}
  cases:
    - text: |
        Please can someone help. My ex wants to change who the children live with and we're in court on 9 February 2027. He has a solicitor and I have nobody. I support our three girls on my own, no one else depends on me, and I've only £640 put by. I can't sleep for worrying.
      facts: {matter: family, hearing: 2027-02-09, represented: false, savings: 640, dependants: 3}
    - text: |
        Drop-in 13/01. Cl sacked 04/12/26 after raising safety concerns, wants to claim unfair dismissal. Nothing listed yet. Unrepresented. Capital: £1,200 ISA + £350 in bldg soc savings a/c, no other. Owed £900 wages.
      facts: {matter: employment, hearing: null, represented: false, savings: 1550, dependants: null}
    - text: |
        Wexbridge Magistrates' and Family Court
        Notice dated 6 January 2027

        To Mr Lee Garner: you are charged with theft. The hearing fixed for 20 January 2027 has been adjourned to 17 February 2027 at 10 am. If you have a solicitor, show them this notice. Failure to attend is an offence.
      facts: {matter: criminal, hearing: 2027-02-17, represented: null, savings: null, dependants: null}
    - text: |
        Means form
        Client: Farah Siddiq
        Problem: Appeal against refusal of asylum
        Current legal representative: Ms Cole, of Cole & Webb Solicitors
        People who rely on you financially: 2
        Money saved: Nil
        Weekly support received: £147.54
        Tribunal date: not yet notified
      facts: {matter: immigration, hearing: null, represented: true, savings: 0, dependants: 2}
    - text: |
        Adviser: What's it about?
        Client: Credit cards. I owe eleven thousand and they're taking me to court on the 3rd of March this year.
        Adviser: Anyone depend on you?
        Client: My son and my disabled mother, both entirely. That's all.
        Adviser: Any savings?
        Client: A few hundred, maybe. I'd have to look.
      facts: {matter: debt, hearing: 2027-03-03, represented: null, savings: null, dependants: 2}
    - text: |
        Northern Mutual - Summary of all savings held, as declared by client
        Holder: Mrs T. Baptiste     Date: 31 December 2026
        Opening balance          4,310.00
        Paid in this year          600.00
        Withdrawn this year      2,075.50
        Closing balance         £2,834.50
      facts: {matter: null, hearing: null, represented: null, savings: 2834.50, dependants: null}
    - text: |
        Aldous Grant Solicitors
        Crime - Family - Immigration

        We act for Mr Piotr Zielak in his claim against his former employer for race discrimination at work, and will continue to do so if funding is granted. A preliminary hearing took place on 8 December 2026 and the final one begins on 12 April 2027. He has no dependants.
      facts: {matter: employment, hearing: 2027-04-12, represented: true, savings: null, dependants: 0}
    - text: |
        Hello, I did have a solicitor for my divorce but she stopped acting when my money ran low, so I'm doing it myself now. I had £9,000 saved when this began and £1,100 of it is left. The court said the next date would be some time in the spring. Do I qualify?
      facts: {matter: family, hearing: null, represented: false, savings: 1100, dependants: null}
    - text: |
        Automatic reply from the Law Centre: we have your message and will answer within five working days. You may qualify for free help if your savings are below £8,000, with an allowance for each dependant. If you have a hearing before 22 January 2027, or already have a lawyer, please phone us.
      facts: {matter: null, hearing: null, represented: null, savings: null, dependants: null}
    - text: |
        Referral from probation desk: cl charged w/ assault, on bail, back in ct 28/01/2027. Own solicitor instructed (J. Patel), needs funding sorted. 1 dep child, no others. Brother has £5k savings and may stand surety; cl's own finances not taken.
      facts: {matter: criminal, hearing: 2027-01-28, represented: true, savings: null, dependants: 1}

- name: nursery-place
  facts:
    born: {type: date, question: "What is the child's date of birth?"}
    hours: {type: number, unit: hours per week, question: "How much childcare does the family want?"}
    allergies: {type: boolean, question: "Does the child have any allergies?"}
    language: {type: text, question: "What language is mainly spoken at home?"}
    applicant: {type: choice, choices: [parent, grandparent, foster carer], question: "What is the applicant's relationship to the child?"}
  cases:
    - text: |
        Hi, I'm looking for a place for my son Emil, who arrived in the world on 21 April 2024. I'd need three days a week, eight hours each day. We speak Polish at home, though he's picking up some English. He comes out in hives if he has egg, the doctor has confirmed it's an allergy.
      facts: {born: 2024-04-21, hours: 24, allergies: true, language: Polish, applicant: parent}
    - text: |
        Registration form
        Child: Amara Cole
        Child's DOB: 13/09/2023
        Completed by: Yvonne Cole (grandmother)
        Your DOB: 25/02/1966
        Weekly hours wanted: 15
        Known allergies: None
        Home language:
      facts: {born: 2023-09-13, hours: 15, allergies: false, language: null, applicant: grandparent}
    - text: |
        Enq by ph 12/1 from Mrs Hart, fostering a boy of about 2, placed w/ her 20/11/26. She is applying. Wants 10-20 h/wk, depends on contact visits. English spoken in the home. Her own daughter has nut allergy. Health info for boy still awaited from SW.
      facts: {born: null, hours: null, allergies: null, language: English, applicant: foster carer}
    - text: |
        Children's Allergy and Asthma Clinic
        8 January 2027

        Re: Noor Rahman, born 30 June 2023

        To the nursery: Noor was referred with a suspected milk allergy. All tests were negative, and I am satisfied that she is not allergic to milk or to anything else. She can eat a normal diet.
      facts: {born: 2023-06-30, hours: null, allergies: false, language: null, applicant: null}
    - text: |
        Manager: And you're Leo's dad?
        Caller: That's right, I'm the one applying. His grandma will do the pickups.
        Manager: How many hours?
        Caller: Thirty a week. No, hang on, my wife's changed her shifts. Twenty.
        Manager: What do you speak at home?
        Caller: Portuguese, nearly always. We'd like him to learn French one day.
      facts: {born: null, hours: 20, allergies: null, language: Portuguese, applicant: parent}
    - text: |
        Little Acorns Nursery - Information for parents and grandparents
        We are open 50 hours a week and children born before 1 January 2024 may get 15 funded hours. Our kitchen caters for all allergies, and our staff speak Spanish and Urdu. Book a tour today.
      facts: {born: null, hours: null, allergies: null, language: null, applicant: null}
    - text: |
        Waiting list entry
        Child            | Sami Yusuf
        Birth date       | 5 Dec 2024
        Wanted from      | 6 Sep 2027
        Sessions         | 5 mornings a week, 3.5 h each
        First language of household | Somali
        Medical          | Peanut allergy, carries adrenaline pen
        Emergency contact| Grandfather
      facts: {born: 2024-12-05, hours: 17.5, allergies: true, language: Somali, applicant: null}
    - text: |
        Dear Mrs Owen, I am raising my daughter's little girl, Poppy, and would like her to come to you for 25 hours a week. She turns three in the summer. Her big brother, born 2 March 2020, was very happy with you. We're a Welsh-speaking household. What forms do I need?
      facts: {born: null, hours: 25, allergies: null, language: Welsh, applicant: grandparent}
    - text: |
        Admissions note: mum came in to apply for Theo. DOB on form 14/05/2024, but she wrote 14/08/2024 on the funding slip; birth cert requested. Currently does 12 h/wk at a childminder, wants 35 h/wk with us. NKA (no known allergies).
      facts: {born: null, hours: 35, allergies: false, language: null, applicant: parent}
    - text: |
        County Children's Services

        This letter supports the application made by Mr Alan Birch, the approved foster carer of Maisie T. (date of birth 17 October 2023). Maisie is allergic to penicillin. She sees her birth mother for 4 hours a week. Please give the application priority.
      facts: {born: 2023-10-17, hours: null, allergies: true, language: null, applicant: foster carer}

- name: flight-compensation
  facts:
    flown: {type: date, question: "On what date was the flight due to depart?"}
    problem: {type: choice, choices: [delay, cancellation, denied boarding, lost baggage], question: "What went wrong with the journey?"}
    passengers: {type: integer, question: "How many passengers does the claim cover?"}
    expenses: {type: money, unit: EUR, question: "How much did the passengers spend in total because of the disruption?", aliases: [out-of-pocket costs]}
    voucher: {type: boolean, question: "Has the claimant accepted a voucher from the airline?"}
  cases:
    - text: |
        Dear Sirs, our flight to Malaga on 20 December 2026 was called off altogether an hour before boarding. I am claiming for myself, my wife and our three children. We had to pay €210 for a hotel and €64 for dinner, and that was all. You offered us travel credit and I turned it down.
      facts: {flown: 2026-12-20, problem: cancellation, passengers: 5, expenses: 274, voucher: false}
    - text: |
        Claim form
        Booking made: 14 October 2026
        Scheduled departure: 3 January 2027
        Issue: Arrived 5 hours late
        Travellers in this claim: 2
        Ticket price: €388
        Extra costs incurred:
        Voucher accepted: Yes
      facts: {flown: 2027-01-03, problem: delay, passengers: 2, expenses: null, voucher: true}
    - text: |
        Pax called 11/1, claiming for self only. Bumped at gate, flt oversold, 27/12/26. Rebooked + flew 28/12/26. Taxi home and back €86, no other spend. Says man behind her got a €200 voucher. Wants €400 statutory comp.
      facts: {flown: 2026-12-27, problem: denied boarding, passengers: 1, expenses: 86, voucher: null}
    - text: |
        Aerolux Customer Relations
        Delays, Cancellations and Baggage
        12 January 2027

        Dear Ms Varga, thank you for writing about your recent journey. We are looking into it. Where a claim succeeds we may offer up to €600 per passenger, or a voucher if you prefer. Please keep any receipts.
      facts: {flown: null, problem: null, passengers: null, expenses: null, voucher: null}
    - text: |
        Agent: Was the flight late?
        Caller: No, bang on time. But my suitcase never turned up and they've now said it's gone for good.
        Agent: When did you fly?
        Caller: Early November some time.
        Agent: Is the claim just for you?
        Caller: Just me. I spent maybe two or three hundred on clothes. I did take the fifty euro voucher they gave me at the desk.
      facts: {flown: null, problem: lost baggage, passengers: 1, expenses: null, voucher: true}
    - text: |
        Expenses schedule - cancelled flight LX412, due out 6 Jan 2027
        Claimants: Anna Roth, Peter Roth, Mia Roth
        Date         | Item          | EUR
        6 Jan 2027   | Airport hotel | 165.00
        6 Jan 2027   | Meals         |  72.40
        7 Jan 2027   | Train         |  58.50
        Total        |               | 295.90
      facts: {flown: 2027-01-06, problem: cancellation, passengers: 3, expenses: 295.90, voucher: null}
    - text: |
        Hello, we should have left at 22:40 on 30 December 2026 but didn't take off until 04:15 the next morning. There were 180 people stuck at that gate. This claim is for my partner and me. I said earlier that I'd take your voucher, but I never clicked accept and I don't want it. Cash, please.
      facts: {flown: 2026-12-30, problem: delay, passengers: 2, expenses: null, voucher: false}
    - text: |
        Kingsmead School
        Bursar's Office

        We claim on behalf of 14 pupils and 2 teachers who held confirmed seats but were refused at the gate because the aircraft was overbooked. The episode cost the party €1,920 in all. Our reference from your desk is DB-5521, and we would like a reply by 31 January 2027.
      facts: {flown: null, problem: denied boarding, passengers: 16, expenses: 1920, voucher: null}
    - text: |
        Case review: flt sched 15/11/2026, cx due to crew shortage. System shows claimant accepted e-voucher 16/11 and has since redeemed it. Hotel was €140; claimant says there were also meals and taxis, amounts to follow. No. of pax on claim not given.
      facts: {flown: 2026-11-15, problem: cancellation, passengers: null, expenses: null, voucher: true}
    - text: |
        To the claims desk: we landed in Oslo more than four hours behind schedule. Had it been any later we'd have needed a €150 hotel, but as it was we didn't spend a cent extra. Nobody has offered us a voucher or anything else, so we've had nothing from you. What are we owed?
      facts: {flown: null, problem: delay, passengers: null, expenses: 0, voucher: false}
