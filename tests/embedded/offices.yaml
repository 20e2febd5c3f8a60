# Made-up, model-written and model-labelled cases.
- name: housing-support
  facts:
    rent: {type: money, unit: GBP per month, question: "How much rent does the household pay?"}
    household_size: {type: integer, question: "How many people live in the household, including the applicant?"}
    tenure: {type: choice, choices: [renting, owner, staying with others], question: "What is the applicant's housing situation?"}
    in_arrears: {type: boolean, question: "Is the applicant behind with their housing payments?", aliases: [arrears]}
    moved_in: {type: date, question: "When did the applicant move to their current address?"}
  cases:
    - text: |
        Hello, sorry to write again but I never heard back. It's me, my husband and our two boys in the flat and the landlord now takes £875 a month off us. We have never missed a payment and don't owe him a penny, but with the gas going up I honestly don't know how long that can last. Is there a form? Thanks, Dana Pruitt
      facts: {rent: 875, household_size: 4, tenure: renting, in_arrears: false, moved_in: null}
    - text: |
        T/c w/ clt 11/01/27. Assured shorthold, 1 bed, lives alone. Rent £150 pw. Owes LL approx 6 wks, s.8 notice threatened. Adv to bring bank stmts + ID to appt on 19/01/27.
      facts: {rent: 650, household_size: 1, tenure: renting, in_arrears: true, moved_in: null}
    - text: |
        HOUSING SUPPORT APPLICATION
        Name: Imran Vale
        Address: 14 Teasel Court, Wexbridge
        At this address since: 23 August 2022
        Occupancy: Housing association tenant
        Adults in home (including you): 2
        Children in home: 3
        Monthly rent:
        Rent arrears:
        Signed: 4 January 2027
      facts: {rent: null, household_size: 5, tenure: renting, in_arrears: null, moved_in: 2022-08-23}
    - text: |
        Harbour Lettings Ltd
        Rent Accounts and Arrears Team
        8 January 2027

        Dear Ms Okoro,
        An engineer will call at the flat you lease from us on 21 January 2027 for the annual gas safety check. Please make sure that one adult is at home between 8 and 12. There is no charge for the visit.
      facts: {rent: null, household_size: null, tenure: renting, in_arrears: null, moved_in: null}
    - text: |
        I've been sleeping on my sister's sofa since 2 November 2026, when I had to give up my old place (that was £720 a month). She pays her own landlord, I'm just a guest and she wants me out by Easter. I've seen a studio for £600 which I could maybe manage with some help.
      facts: {rent: null, household_size: null, tenure: staying with others, in_arrears: null, moved_in: 2026-11-02}
    - text: |
        Millbrook Homes - Tenant statement
        Tenant: Mr P Adeyemi
        Date       | Item              | Debit  | Credit | Balance
        01/11/2026 | Monthly rent      | 640.00 |        | 640.00
        03/11/2026 | Card payment      |        | 640.00 | 0.00
        01/12/2026 | Monthly rent      | 640.00 |        | 640.00
        01/01/2027 | Monthly rent      | 640.00 |        | 1,280.00
        Overdue amount: £1,280.00. Please contact us at once.
      facts: {rent: 640, household_size: null, tenure: renting, in_arrears: true, moved_in: null}
    - text: |
        Agent: And is the house yours?
        Caller: Yes, we bought it. Got the keys and moved in the same day, the 9th of May 2014.
        Agent: Who's there with you?
        Caller: Just my wife now. Both daughters have left home.
        Agent: How is the mortgage?
        Caller: It's £910 a month and we've missed the last three. We can't catch up.
      facts: {rent: null, household_size: 2, tenure: owner, in_arrears: true, moved_in: 2014-05-09}
    - text: |
        Help with your rent | Wexbridge Council
        You may get a discretionary payment if you are in arrears or at risk of eviction. For example, a family of four paying £950 a month to a private landlord could receive up to £120 a month. Applications reopen on 1 April 2027.
      facts: {rent: null, household_size: null, tenure: null, in_arrears: null, moved_in: null}
    - text: |
        Dear Sir or Madam, I am a council tenant and have lived at 3 Rook Lane since 17 February 2019 with my son, nobody else. I put £480 a month for the rent on my form. Please ignore that, I was looking at an old letter: it is £512.40 a month. My account is fully paid up.
      facts: {rent: 512.40, household_size: 2, tenure: renting, in_arrears: false, moved_in: 2019-02-17}
    - text: |
        Home visit. Appt is private tenant, moved in sometime spring 2023. Rent varies w/ bills, she thinks £700-780 pcm. H/hold = appt + partner + baby. Neighbour (same LL) is 2 mths behind and being evicted, which has worried her. Damp in bathroom, ref to EH.
      facts: {rent: null, household_size: 3, tenure: renting, in_arrears: null, moved_in: null}
    - text: |
        Castlegate Property Management
        Landlord's reference

        We confirm that Ms Lucia Ferrante has occupied Flat 6, Dyer's Wharf as our tenant since 1 October 2024. The rent is £2,850 per quarter. We hold a deposit of £1,096. All sums due have been received on time and nothing is outstanding.
      facts: {rent: 950, household_size: null, tenure: renting, in_arrears: false, moved_in: 2024-10-01}
    - text: |
        Change of circumstances
        Claimant: Joy Whitlock
        Number of bedrooms: 3
        People living at the property, including claimant: 6
        Date moved in: 14/06/2025
        Date left previous job: 18/12/2026
        Council tax: £148 per month
        Reason for change: redundancy
      facts: {rent: null, household_size: 6, tenure: null, in_arrears: null, moved_in: 2025-06-14}

- name: personal-loan
  facts:
    income: {type: money, unit: USD per year, question: "What is the applicant's gross income?", aliases: [salary, earnings]}
    amount: {type: money, unit: USD, question: "How much does the applicant want to borrow?"}
    employment: {type: choice, choices: [employed, self-employed, retired, unemployed], question: "What is the applicant's employment status?"}
    bankrupt: {type: boolean, question: "Has the applicant ever been declared bankrupt?"}
    age: {type: integer, unit: years, question: "How old is the applicant?"}
  cases:
    - text: |
        Hi there, I'm hoping to get $12,000 to redo our roof before the spring rains. I'm 44, I've been on staff at the county hospital as a nurse for nine years and make $78,500 a year before taxes. Never filed for bankruptcy or anything like that. What would you need from me?
      facts: {income: 78500, amount: 12000, employment: employed, bankrupt: false, age: 44}
    - text: |
        BRIGHTLINE FREIGHT INC.        Earnings statement
        Employee: Marcus Dell          Pay frequency: Biweekly
        Period ending 10/23/2026
                          Current        YTD
        Gross pay        2,150.00    47,300.00
        Federal tax        198.00     4,356.00
        FICA               164.48     3,618.56
        Net pay          1,787.52    39,325.44
      facts: {income: 55900, amount: null, employment: employed, bankrupt: null, age: null}
    - text: |
        Loan request form
        Applicant: Teresa Kwan
        Date of birth: March 8, 1990
        Sum requested: $7,500
        Purpose: dental work
        Occupation: Freelance translator, own business
        Gross monthly income: $4,200
        Any bankruptcy, past or present: No
      facts: {income: 50400, amount: 7500, employment: self-employed, bankrupt: false, age: 36}
    - text: |
        Branch note 1/12. Cust walked in re $5k for used car. 71 y/o, stopped working for good in 2020, draws pension, amt not given. Ch. 7 filed 2009, discharged 2010. Will return w/ award letter.
      facts: {income: null, amount: 5000, employment: retired, bankrupt: true, age: 71}
    - text: |
        Officer: How much were you thinking?
        Caller: Somewhere between ten and fifteen thousand, depends on the quote.
        Officer: Are you working?
        Caller: No, I was laid off in November and I'm still looking. I used to make $64,000. My wife earns $52,000, but the loan would be in my name only.
        Officer: And your age?
        Caller: Thirty-nine.
      facts: {income: null, amount: null, employment: unemployed, bankrupt: null, age: 39}
    - text: |
        Norwood Dental Group
        Human Resources
        January 6, 2027

        To the lender: Priya Raman has been a full-time member of our staff since July 11, 2022. She receives a base salary of $58,000 a year plus a guaranteed annual bonus of $4,000, both before deductions. Please call with any questions.
      facts: {income: 62000, amount: null, employment: employed, bankrupt: null, age: null}
    - text: |
        Good morning. I run my own landscaping outfit as a sole proprietor and need a loan of $20,000 to consolidate some cards. My brother went bankrupt last year and we share a last name and used to share an address, so you may see that come up. I'm hoping to clear $90,000 this year if the golf course contract comes through.
      facts: {income: null, amount: 20000, employment: self-employed, bankrupt: null, age: null}
    - text: |
        Hollis & Crane, Bankruptcy and Estate Attorneys
        January 4, 2027

        Our client Walter Nyberg, born December 2, 1958, has applied to you for a loan of $9,000. He has asked us to confirm that we hold the original of his will and that his late mother's estate has now been settled.
      facts: {income: null, amount: 9000, employment: null, bankrupt: null, age: 68}
    - text: |
        Following up on my application. I asked for $15,000 on Monday, but my parents are chipping in so please make that $8,000. You also asked about the court record: yes, that is me, I was made bankrupt in 2016 after the divorce. These days I'm on the payroll at Costa Foods, grossing $900 every week.
      facts: {income: 46800, amount: 8000, employment: employed, bankrupt: true, age: null}
    - text: |
        Online pre-qualification
        Name: Devon Sayles
        Age: 27
        Years at address: 3
        Existing loan balance: $6,400
        New loan amount: $3,000
        Co-signer annual income: $83,000
        Applicant annual income: (not entered)
        Ever bankrupt? N
      facts: {income: null, amount: 3000, employment: null, bankrupt: false, age: 27}
    - text: |
        UW review: appl is W-2 employee at Tri-State Glass, DOB 09/30/1981. App pg 1 gives gross annual income $71,000, pg 3 gives gross annual income $49,000; unable to reach appl to reconcile. Public records clear, no BK ever. Req amt $18,500. Pend.
      facts: {income: null, amount: 18500, employment: employed, bankrupt: false, age: 45}
    - text: |
        Lakeshore Teachers' Pension Fund
        Benefit verification

        Mrs. Alma Reyes retired on June 30, 2021 after 32 years of service. Her gross pension, which she has declared as her only income, is $3,150 each month. After withholding, $2,790 is deposited to her checking account.
      facts: {income: 37800, amount: null, employment: retired, bankrupt: null, age: null}

- name: sales-lead
  facts:
    employees: {type: integer, question: "How many people does the company employ?", aliases: [headcount, staff]}
    region: {type: choice, choices: [Europe, North America, Asia, South America, Africa, Oceania], question: "In which region is the company headquartered?"}
    revenue: {type: money, unit: USD per year, question: "What is the company's revenue?"}
    listed: {type: boolean, question: "Is the company publicly traded?"}
    ceo: {type: text, question: "Who is the company's chief executive?"}
  cases:
    - text: |
        About Fjellvik Systems
        From our head office in Bergen, Norway, our team of 240 builds monitoring software for fish farms. We serve 1,100 sites in Chile, Canada and Scotland. Founded in 2011 and still privately held, we are led by CEO Ingrid Solheim.
      facts: {employees: 240, region: Europe, revenue: null, listed: false, ceo: Ingrid Solheim}
    - text: |
        Disco call w/ Tom Ruiz (IT mgr), Redbud Logistics. HQ Tulsa OK. 85 in office + 310 drivers, all on payroll, that's everyone. Sales figs not shared. Budget for our tool $60k/yr. Wants 40 seats. Next step: demo 1/22.
      facts: {employees: 395, region: North America, revenue: null, listed: null, ceo: null}
    - text: |
        OSAKA, Japan, January 12, 2027 - Osaka-headquartered Minase Robotics, whose shares trade on the Tokyo Stock Exchange, today reported full-year sales of US$412 million. "Demand from Europe was outstanding," said Chief Executive Officer Kenji Arakawa. Net profit was US$31 million.
      facts: {employees: null, region: Asia, revenue: 412000000, listed: true, ceo: Kenji Arakawa}
    - text: |
        Contact us - new submission
        Name: Beatriz Lobo
        Job title: Assistant to the CEO
        Company: Verdanta Alimentos
        Head office country: Brazil
        Company size: 201-500
        Annual turnover (USD): 38,000,000
        Message: Please send pricing.
      facts: {employees: null, region: South America, revenue: 38000000, listed: null, ceo: null}
    - text: |
        Hey, thanks for reaching out. I'm the founder and CEO here at Pinwheel Labs. We're tiny, just twelve of us on staff, and my cofounder and I own all the shares. We'd love to hit $5M a year and maybe IPO one day, but for now every dollar counts. Got a startup plan?
        Cheers, Noah Feldt
      facts: {employees: 12, region: null, revenue: null, listed: false, ceo: Noah Feldt}
    - text: |
        Company snapshot: Karoo Cold Chain Ltd
        Headquarters   | Cape Town, South Africa
        Ticker         | JSE: KCX
        Workforce      | 3,420
        Annual revenue | USD 186.5m
        Market cap     | USD 540m
        Chair          | Sipho Dlamini
        CFO            | Anneke Roux
      facts: {employees: 3420, region: Africa, revenue: 186500000, listed: true, ceo: null}
    - text: |
        Rep: Tell me a bit about Tuatara Health.
        Prospect: We're based in Wellington, New Zealand. Subscriptions are all our income and they bring in a steady 250,000 US dollars a month.
        Rep: Does Paul Henare still run it?
        Prospect: No, he stepped down. Mere Tipene took over as chief executive in August.
      facts: {employees: null, region: Oceania, revenue: 3000000, listed: null, ceo: Mere Tipene}
    - text: |
        Why teams choose Ledgerloop
        One of our customers, a Nasdaq-listed retailer from Chicago with 9,000 employees and $2 billion in sales, cut its month-end close from ten days to three. Ledgerloop can do the same for you. Investors | Careers | Leadership | Book a demo
      facts: {employees: null, region: null, revenue: null, listed: null, ceo: null}
    - text: |
        Acct update - Brandt Verpackung. Delisted 2025 after PE buyout, now 100% fund-owned. Was 1,800 staff, down to 1,350 after restructure. Main office still Stuttgart. New chief exec Katrin Moser, reportedly keen on automation. Revisit Q2.
      facts: {employees: 1350, region: Europe, revenue: null, listed: false, ceo: Katrin Moser}
    - text: |
        Hello, I manage the Singapore sales branch of Maple Ridge Instruments (corporate HQ is in Toronto). There are 18 people in my branch and we did $4.2 million locally last year. I don't have the company-wide numbers to hand. Could you quote for our branch alone first?
        Wei Ling Tan
      facts: {employees: null, region: North America, revenue: null, listed: null, ceo: null}
    - text: |
        Sundaram Textiles Limited
        Registered and Head Office: Coimbatore, India

        Dear shareholder,
        In our first year on the National Stock Exchange, our 5,600 colleagues delivered turnover of US$94 million, up from US$81 million the year before. Thank you for your trust.

        Lakshmi Narayan
        Chief Executive
      facts: {employees: 5600, region: Asia, revenue: 94000000, listed: true, ceo: Lakshmi Narayan}
    - text: |
        Trade show badge scan, booth 114
        Company: Oakhurst Signage
        Visitor: Glen Parry, CEO
        Total staff: 47
        Ownership: family-owned, private
        Funding raised: $1.5M
        Interested in expanding to: Europe
        Follow up: yes
      facts: {employees: 47, region: null, revenue: null, listed: false, ceo: Glen Parry}

- name: motor-claim
  facts:
    incident_date: {type: date, question: "When did the incident happen?"}
    kind: {type: choice, choices: [collision, theft, fire, weather, vandalism], question: "What kind of incident is the claim for?"}
    repair_cost: {type: money, unit: EUR, question: "What is the total cost of repairing the claimant's vehicle?"}
    injured: {type: boolean, question: "Was anyone injured?"}
    police_told: {type: boolean, question: "Was the incident reported to the police?"}
  cases:
    - text: |
        Dear claims team, on 6 January 2027 a van ran into the back of me at the lights on Quay Street. Thankfully nobody was hurt, just shaken. I rang the police from the roadside and they took both our details. The garage says it'll be €2,340 all in to put right. Regards, Orla Keane
      facts: {incident_date: 2027-01-06, kind: collision, repair_cost: 2340, injured: false, police_told: true}
    - text: |
        FNOL 13/01/27. PH states veh taken from driveway on 10/01/27, keys still in house. Not recovered. Crime ref 27/00418 obtained from local station. Veh value approx €14,000. Excess €350. Hire car req'd.
      facts: {incident_date: 2027-01-10, kind: theft, repair_cost: null, injured: null, police_told: true}
    - text: |
        Brennan's Collision & Fire Repair Centre
        Estimate 5521, issued 8 January 2027
        Customer: L. Novak    Vehicle: Skoda Octavia
        Parts (incl. VAT)      €860.00
        Labour (incl. VAT)     €540.00
        No other charges apply. Estimate valid for 30 days.
      facts: {incident_date: null, kind: null, repair_cost: 1400, injured: null, police_told: null}
    - text: |
        Motor claim form
        Policy start date: 1 March 2026
        Date of loss: 19 December 2026
        What happened: Hailstones dented the roof and bonnet while parked
        Any persons hurt: None
        Police notified: No
        Repair quote: awaiting
      facts: {incident_date: 2026-12-19, kind: weather, repair_cost: null, injured: false, police_told: false}
    - text: |
        Handler: When did you find it?
        Caller: Some time between Christmas and New Year, I'm not sure of the day. Somebody had keyed both doors and sprayed paint over the bonnet.
        Handler: Have you told the police?
        Caller: Not yet. I will if you need me to.
        Handler: Any quote?
        Caller: Yes, 1,150 euro for the lot.
      facts: {incident_date: null, kind: vandalism, repair_cost: 1150, injured: null, police_told: false}
    - text: |
        Hi, I clipped another car pulling out of the supermarket on 22 December 2026. The other driver says her repairs come to €3,100. I haven't had mine looked at. I told your colleague that we were all fine, but I need to take that back: my passenger has since been diagnosed with whiplash from it.
      facts: {incident_date: 2026-12-22, kind: collision, repair_cost: null, injured: true, police_told: null}
    - text: |
        Westland Assessors
        Report dated 11 January 2027

        The insured's Ford Transit caught alight on 3 January 2027 owing to a wiring fault in the engine bay. The insured suffered burns to his left hand while putting it out. We have agreed repairs at €6,780.50 in total, against a pre-loss value of €17,500.
      facts: {incident_date: 2027-01-03, kind: fire, repair_cost: 6780.50, injured: true, police_told: null}
    - text: |
        Thank you for starting claim MC-88213 on 9 January 2027. If anyone was injured, or if your car was stolen, you must report it to the police within 24 hours. Repairs under €1,000 can go ahead without an inspection. A handler will ring you to take the details.
      facts: {incident_date: null, kind: null, repair_cost: null, injured: null, police_told: null}
    - text: |
        PH hit gatepost reversing, single veh, no inj. Date unclear: claim form says 14/12/26, PH's signed stmt says 17/12/26. Police not involved or informed. Bodyshop final inv €925. Prev claim (theft, 2024) settled at €8,200.
      facts: {incident_date: null, kind: collision, repair_cost: 925, injured: false, police_told: false}
    - text: |
        Sent: 14 January 2027
        Subject: tree on car

        Yesterday's storm blew a big branch down on my Yaris. No one was in it or near it so no harm to anybody. A mechanic friend reckons anything from €1,500 to €3,000. The windscreen alone is €420. Where should I take it?
      facts: {incident_date: 2027-01-13, kind: weather, repair_cost: null, injured: false, police_told: null}
    - text: |
        Northern Division Police, Traffic Unit

        Dear Mr Haddad,
        We acknowledge the report you made to us on 30 November 2026 about the crash between your car and a motorcycle on 28 November 2026. The rider remains in hospital with a broken leg. You may pass this letter to your insurer.
      facts: {incident_date: 2026-11-28, kind: collision, repair_cost: null, injured: true, police_told: true}
    - text: |
        Claim summary MC-90177
        Cause              | Malicious damage, tyres slashed
        Occurred           | 31 Dec 2026
        Notified to us     | 4 Jan 2027
        Total repair bill  | 780.00 EUR
        Less excess        | 250.00 EUR
        Payable            | 530.00 EUR
        Injury cover       | Included
      facts: {incident_date: 2026-12-31, kind: vandalism, repair_cost: 780, injured: null, police_told: null}

- name: staff-leave
  facts:
    hired: {type: date, question: "When did the employee start working for the company?", aliases: [start date]}
    hours: {type: number, unit: hours per week, question: "How many hours does the employee work?"}
    leave_type: {type: choice, choices: [holiday, sick, parental, bereavement, study], question: "What kind of leave is being requested?"}
    days: {type: integer, unit: working days, question: "How many working days of leave are requested?"}
    approved: {type: boolean, question: "Has the employee's manager approved the leave?"}
  cases:
    - text: |
        Hi HR, my dad passed away on Sunday and I need five working days off to arrange the funeral and be with Mum. I spoke to Carla, my manager, this morning and she has said yes. Sorry if this is the wrong inbox, I'm a bit all over the place. Ben
      facts: {hired: null, hours: null, leave_type: bereavement, days: 5, approved: true}
    - text: |
        Absence request
        Employee: Sunita Rao
        Joined: 4 September 2023
        Contracted weekly hours: 37.5
        Reason: Annual vacation
        First day off: 8 March 2027
        Working days requested: 8
        Days remaining this year: 22
        Manager decision: Declined
      facts: {hired: 2023-09-04, hours: 37.5, leave_type: holiday, days: 8, approved: false}
    - text: |
        HR note: EE (J. Moss) works 3 days/wk, 8 hrs/day. W/ us since 15/02/2021. Baby due April, asking for paternity lv, length TBC. Took 10 days sick last yr, no concerns. Sent policy link.
      facts: {hired: 2021-02-15, hours: 24, leave_type: parental, days: null, approved: null}
    - text: |
        Elmfield Surgery
        12 January 2027

        To the employer of Mr Karl Weiss: I examined this patient today. He has pneumonia and is unfit for work, and he asks to be excused for ten working days from 13 January 2027. On his return I would suggest no more than 20 hours a week at first.
        Dr A. Shah
      facts: {hired: null, hours: null, leave_type: sick, days: 10, approved: null}
    - text: |
        HR: What's the time off for?
        Employee: Revising for and sitting my accountancy exams. Two days in May and three more in June.
        HR: Has your manager signed it off?
        Employee: Not yet, she hasn't even seen it.
        HR: And you're full time?
        Employee: Forty hours a week, yes. I've been here about two years.
      facts: {hired: null, hours: 40, leave_type: study, days: 5, approved: false}
    - text: |
        Tarn Engineering Ltd - Payslip, December 2026
        Name: F. Oyelaran        Date of hire: 20/05/2019
        Standard hours per fortnight: 70
        Item            This period     Year to date
        Basic pay          2,640.00        23,760.00
        Holiday pay            0.00         1,218.00
        Sick pay               0.00           350.00
      facts: {hired: 2019-05-20, hours: 35, leave_type: null, days: null, approved: null}
    - text: |
        From: Helen Marsh (Aiden's line manager)
        Yesterday I okayed Aiden's four days of holiday for the ski trip. I'm afraid I have to withdraw that, as the audit has moved to the same week. Please mark the request as refused. I'll talk to him about other dates.
      facts: {hired: null, hours: null, leave_type: holiday, days: 4, approved: false}
    - text: |
        Hello, my first day here was 10 January 2022 and I do 30 hours a week in dispatch. I want to put in for maternity leave from June. My colleague Rosa got 120 days and her manager approved it on the spot, so I wondered what I'm entitled to before I pick a number.
      facts: {hired: 2022-01-10, hours: 30, leave_type: parental, days: null, approved: null}
    - text: |
        Holiday, Sickness and Parental Leave Portal
        Request 7741
        Employee: Tomasz Bielak
        In current role since: 1 July 2026
        With the company since: 12 March 2018
        Category: -- select --
        Duration: 3 working days
        Line manager sign-off: Granted, 11 January 2027
      facts: {hired: 2018-03-12, hours: null, leave_type: null, days: 3, approved: true}
    - text: |
        Spoke to Mina re time off for knee op + recovery, surgeon's cert received. Needs 15-20 working days depending on physio. Mgr (DW) happy, signed form. Currently 32 h/wk, would like to drop to 24 later in yr.
      facts: {hired: null, hours: 32, leave_type: sick, days: null, approved: true}
    - text: |
        Pellam Foods plc
        Personnel Department

        We confirm that Ms Grace Ntim was offered her post on 2 October 2025 and took it up on 3 November 2025. She works from 9 to 1, Monday to Friday. Her contract carries an entitlement of 25 days' paid holiday a year.
      facts: {hired: 2025-11-03, hours: 20, leave_type: null, days: null, approved: null}
    - text: |
        Morning! Could you book me out for two full weeks in July, so ten working days? We're finally going to Crete for a proper break. Raj, who I report to, has already given it the thumbs up. I joined on 6 June 2016 so I think I get the long-service days too. Ta, Kim
      facts: {hired: 2016-06-06, hours: null, leave_type: holiday, days: 10, approved: true}

- name: scholarship
  facts:
    gpa: {type: number, question: "What is the student's cumulative grade point average?", aliases: [GPA]}
    level: {type: choice, choices: [high school, undergraduate, graduate], question: "At what level is the student currently studying?"}
    first_gen: {type: boolean, question: "Is the student the first in their family to go to college?"}
    family_income: {type: money, unit: USD per year, question: "What is the total income of the student's family?"}
    subject: {type: text, question: "What is the student's major?"}
  cases:
    - text: |
        Dear committee, I am in the second year of my bachelor's at Alder State, majoring in chemistry, with a 3.72 overall. Nobody in my family went to college before me. My mom earns $31,000 a year and my dad $26,500, and that is all we have coming in. This award would let me give up my night shifts.
      facts: {gpa: 3.72, level: undergraduate, first_gen: true, family_income: 57500, subject: chemistry}
    - text: |
        Alder State University - Unofficial transcript
        Student: Owen Tran      Program: Bachelor of Arts (in progress)
        Major: History          Minor: Spanish
        Term           Credits   Term GPA   Cum GPA
        Spring 2026       15       3.10       3.31
        Fall 2026         16       3.80       3.44
      facts: {gpa: 3.44, level: undergraduate, first_gen: null, family_income: null, subject: History}
    - text: |
        Intake: stu is 12th grader at Lincoln HS, cum 3.9. Both parents hold BAs. Fam income $6,000/mo total. No major yet, might try nursing or bio. Needs 2 rec letters by 2/1.
      facts: {gpa: 3.9, level: high school, first_gen: false, family_income: 72000, subject: null}
    - text: |
        Office of First-Generation and Transfer Programs
        Department of Mathematics

        I am glad to recommend Leila Haddou, a doctoral candidate whose major field is economics. She took my probability seminar and was the best of 24 students. Her grades comfortably exceed your 3.5 minimum.
        Prof. R. Stein
      facts: {gpa: null, level: graduate, first_gen: null, family_income: null, subject: economics}
    - text: |
        Hartwell Award application
        Name: Jamal Pierce
        Enrolled in: Master of Science, year 1
        Field: Civil Engineering
        Cumulative GPA: 3.58
        First in family to attend college: Yes
        Student's own earnings: $9,400 per year
        Total family income: prefer not to say
      facts: {gpa: 3.58, level: graduate, first_gen: true, family_income: null, subject: Civil Engineering}
    - text: |
        Advisor: What are you studying?
        Student: I started in physics but switched, so it's philosophy now. I'm a junior at the university.
        Advisor: Grades?
        Student: If I ace this semester I'd get to 3.4.
        Advisor: Did anyone in the family go to college before you?
        Student: Yes, my mother. She's a pharmacist.
      facts: {gpa: null, level: undergraduate, first_gen: false, family_income: null, subject: philosophy}
    - text: |
        The Hartwell Award: who can apply
        We welcome undergraduates with a GPA of 3.0 or higher and family income under $80,000. First-generation students get priority. Last year's winner, a biology major with a 3.95, used the $5,000 for a field course in Belize.
      facts: {gpa: null, level: null, first_gen: null, family_income: null, subject: null}
    - text: |
        Hello, I'm writing for my daughter Ana, who is in eleventh grade and wants to try for your scholarship. Her average across all her years is 3.65 (her brother had 3.2 when he won it, and he's now finishing his college degree). All together our family lives on $48,000 a year. Is it too early to apply?
      facts: {gpa: 3.65, level: high school, first_gen: false, family_income: 48000, subject: null}
    - text: |
        Financial Aid Office - Need summary
        Student: Chloe Barnes
        Declared major              | Accounting
        Cost of attendance          | $34,200
        Annual family income, total | $66,750
        Expected contribution       | $5,900
        Unmet need                  | $11,300
      facts: {gpa: null, level: null, first_gen: null, family_income: 66750, subject: Accounting}
    - text: |
        Please correct my application. I typed my cumulative GPA as 3.87 but the registrar's figure is 3.78, I swapped the digits. Everything else stands: freshman in the BFA program, and the first person in my family ever to set foot in a college. My parents' income swings from $40,000 to $60,000 with the harvest.
      facts: {gpa: 3.78, level: undergraduate, first_gen: true, family_income: null, subject: null}
    - text: |
        Reviewer note, file 212. Appl is 2nd-yr PhD, Linguistics. HS GPA was 4.0, current cum not supplied. Family income verified at $39k/yr via tax return. First-gen box left blank. Strong essay; shortlist if transcript arrives.
      facts: {gpa: null, level: graduate, first_gen: null, family_income: 39000, subject: Linguistics}
    - text: |
        Renewal form
        Recipient: Mateo Silva
        Concentration (major): Computer Science
        Overall grade average (4.0 scale): 2.96
        Combined family earnings, all sources: $1,100 a week
        Parent or other relative attended college before you: No
        Award last year: $2,500
      facts: {gpa: 2.96, level: null, first_gen: true, family_income: 57200, subject: Computer Science}

- name: visitor-visa
  facts:
    purpose: {type: choice, choices: [tourism, business, study, family visit, medical], question: "What is the purpose of your trip?"}
    arrival: {type: date, question: "When will you arrive?"}
    stay: {type: integer, unit: days, question: "How long will you stay?"}
    refused_before: {type: boolean, question: "Have you ever been refused a visa?"}
    passport_country: {type: text, question: "Which country issued your passport?"}
  cases:
    - text: |
        Dear Visa Section, I would like to come and see my daughter and my new grandson. My flight lands on 12 March 2027 and I will be there for three weeks. My passport was issued by Ghana and runs until 8 August 2031. I have had four visas from different countries and never been turned down for any.
      facts: {purpose: family visit, arrival: 2027-03-12, stay: 21, refused_before: false, passport_country: Ghana}
    - text: |
        Short-stay application
        Surname: Petrosyan
        Country of birth: Georgia
        Country of residence: United Arab Emirates
        Passport issuing state: Armenia
        Reason for travel: Sightseeing
        Date of entry: 2 April 2027
        Duration: 10 days
        Previous refusals:
      facts: {purpose: tourism, arrival: 2027-04-02, stay: 10, refused_before: null, passport_country: Armenia}
    - text: |
        Kestrel Pumps Pvt Ltd
        Pune, India
        7 January 2027

        Our sales director, Mr Vikram Joshi, will be in your country for 5 days from 15 February 2027 to negotiate a supply contract with a distributor. The company will bear all his costs. He has been with us for 11 years.
      facts: {purpose: business, arrival: 2027-02-15, stay: 5, refused_before: null, passport_country: null}
    - text: |
        ECO note: appl holds ppt issued by Vietnam. Enrolled on English lang course, fees paid. Travel "late May", no booking yet. Stay 8 wks. Prev visa appln refused 03/2024 (funds), declared. Bank stmts now OK.
      facts: {purpose: study, arrival: null, stay: 56, refused_before: true, passport_country: Vietnam}
    - text: |
        Officer: Why are you travelling?
        Applicant: For a heart operation at St Anne's hospital.
        Officer: For how long?
        Applicant: One month, maybe two, it depends on recovery.
        Officer: Has a visa application of yours ever been rejected?
        Applicant: My husband's was, once. Mine never.
      facts: {purpose: medical, arrival: null, stay: null, refused_before: false, passport_country: null}
    - text: |
        SkyBridge Travel - Itinerary for MS ADA NWOSU
        Booked 5 Jan 2027     Cabin: Business
        Flight   From     To       Departs             Arrives
        SB204    Lagos    London   19 Feb 2027 23:10   20 Feb 2027 05:25
        Return flight: open
        Passport: A0918822, issued by Nigeria
      facts: {purpose: null, arrival: 2027-02-20, stay: null, refused_before: null, passport_country: Nigeria}
    - text: |
        Hi, about my application for our holiday touring the lakes. I wrote that we get in on 1 June 2027 but the airline cancelled that flight, and now it's 4 June 2027. We still have 14 days there. Also I ticked no to refusals, which was a mistake: Canada denied me a visa in 2018. Sorry!
      facts: {purpose: tourism, arrival: 2027-06-04, stay: 14, refused_before: true, passport_country: null}
    - text: |
        Visa Application Centre, Manila
        Tourism - Business - Study

        Dear Mr Santos, your fingerprint appointment is on 26 January 2027. Bring your passport. If you have been refused a visa before, bring the refusal letter too. A standard visa allows a stay of up to 90 days and takes 15 days to process.
      facts: {purpose: null, arrival: null, stay: null, refused_before: null, passport_country: null}
    - text: |
        Letter of invitation
        I, Daniel Rojas, holder of a passport from Spain, invite my mother, the applicant Carmen Rojas, to spend time with us at our home. She travels on a passport from Peru. She will stay 30 days. Her last visit began on 9 July 2025 and she left on time.
      facts: {purpose: family visit, arrival: null, stay: 30, refused_before: null, passport_country: Peru}
    - text: |
        eVisa summary
        Travel document from   | Turkey
        Document expires       | 17 Oct 2030
        Intended arrival       | 8 Mar 2027
        Activity               | Client meetings and trade fair
        Ever denied a visa     | No
        Ever deported          | No
        Fee paid               | 127.00
      facts: {purpose: business, arrival: 2027-03-08, stay: null, refused_before: false, passport_country: Turkey}
    - text: |
        Good evening, I have a place at the summer school in architecture and I land on 5 July 2027. I'll spend 12 days at the main campus and then 6 days at their coastal campus before I fly straight home. I live in Qatar at the moment. Which centre should I book with?
      facts: {purpose: study, arrival: 2027-07-05, stay: 18, refused_before: null, passport_country: null}
    - text: |
        Triage: ppt Morocco, valid. Coming for course of chemo at private clinic, deposit pd. Cover ltr says 45 days, form says 20 days - query sent. Adverse hx: 2 x visa refusals (2019, 2022). Appln lodged 08/01/2027.
      facts: {purpose: medical, arrival: null, stay: null, refused_before: true, passport_country: Morocco}

- name: street-event-permit
  facts:
    event_date: {type: date, question: "On what date will the event take place?"}
    attendance: {type: integer, question: "How many people are expected to attend?"}
    alcohol: {type: boolean, question: "Will alcohol be served?"}
    organiser: {type: choice, choices: [charity, business, individual, school], question: "What kind of organiser is applying?"}
    cover: {type: money, unit: GBP, question: "How much public liability cover does the organiser hold?"}
  cases:
    - text: |
        Dear licensing, we are a registered charity supporting carers and would like the square on 15 May 2027 for our spring fair. We're planning for 400 visitors. There will be a beer tent run by our volunteers. Our insurer covers us for £5 million against claims from the public.
      facts: {event_date: 2027-05-15, attendance: 400, alcohol: true, organiser: charity, cover: 5000000}
    - text: |
        Event notice
        Applicant: St Bede's Primary School
        Date of application: 11 January 2027
        Date of event: 26 June 2027
        Children expected: 180
        Adults expected: 220
        Drinks: tea, coffee and squash only
        Insurance: certificate to follow
      facts: {event_date: 2027-06-26, attendance: 400, alcohol: false, organiser: school, cover: null}
    - text: |
        Hiya, I'm just a resident, not part of any group, and I'd like to close Larch Close for a street party some weekend in August. When the next road did theirs they had 90 people and a gin stall. I've no idea yet what ours will look like. What do I need to do?
      facts: {event_date: null, attendance: null, alcohol: null, organiser: individual, cover: null}
    - text: |
        Fenwick Mutual - Certificate of insurance
        Insured: Riverside Promotions Ltd (commercial event promoter)
        Period: 1 February 2027 to 31 January 2028
        Section                  Limit
        Employers' liability     £10,000,000
        Public liability         £2,000,000
        Equipment                £45,000
      facts: {event_date: null, attendance: null, alcohol: null, organiser: business, cover: 2000000}
    - text: |
        Tel. w/ owner of Dough Bros pizzeria, applying in co. name for launch party on pavement 20/03/27. Exp 120 guests. Prosecco on arrival. PLI £1m at present, told him we'd want £5m, he'll ask broker.
      facts: {event_date: 2027-03-20, attendance: 120, alcohol: true, organiser: business, cover: 1000000}
    - text: |
        Officer: Which day is the fun run?
        Caller: Sunday the 18th of April this year.
        Officer: Numbers?
        Caller: Last year we had 650. This time I couldn't tell you.
        Officer: Your form mentions a bar.
        Caller: We've scrapped that. Water and juice, nothing stronger. The trustees didn't think it suited a hospice charity like us.
      facts: {event_date: 2027-04-18, attendance: null, alcohol: false, organiser: charity, cover: null}
    - text: |
        Wexbridge Council
        Alcohol and Entertainment Licensing
        13 January 2027

        Dear applicant, we have received your request to hold a lantern parade on 6 November 2027 for an expected crowd of 1,500. Please note that organisers must hold at least £5,000,000 of public liability insurance. We will reply within 28 days.
      facts: {event_date: 2027-11-06, attendance: 1500, alcohol: null, organiser: null, cover: null}
    - text: |
        I'm applying in a personal capacity to use the green for my parents' golden wedding on 10 July 2027. Sixty people are coming, everyone included. We'll be pouring wine with lunch and champagne for the toast. The marquee firm has its own £2m liability policy, I don't know if that helps.
      facts: {event_date: 2027-07-10, attendance: 60, alcohol: true, organiser: individual, cover: null}
    - text: |
        Wexbridge Night Market - 27 February 2027
        Forty stalls, live music, mulled cider and local ales! Run by Moonlight Markets Ltd, a family firm, which is donating 5% of its profits to charity. The yard holds a maximum of 800, so come early. Entry £3.
      facts: {event_date: 2027-02-27, attendance: null, alcohol: true, organiser: business, cover: null}
    - text: |
        Road closure request
        Organisation: Highfield Academy (state secondary)
        Occasion: Leavers' procession
        When: to be confirmed
        Anticipated turnout: 350
        Stewards among them: 14
        Sale or supply of alcohol: No
        Third party liability limit: £10m
      facts: {event_date: null, attendance: 350, alcohol: false, organiser: school, cover: 10000000}
    - text: |
        File note: carol concert moved from 11/12/27 to 18/12/27 at applicant's request. Crowd est. anywhere 200-500. Refreshments undecided. PL cert seen, £2.5m, in date. Highways no objection.
      facts: {event_date: 2027-12-18, attendance: null, alcohol: null, organiser: null, cover: 2500000}
    - text: |
        Paws Rescue
        Registered charity 1188000

        We wish to hold a sponsored dog walk along the High Street in early autumn, and expect 75 people to come, along with 50 dogs. It is a dry event. We hope to raise £4,000 and will look into insurance once we have your answer.
      facts: {event_date: null, attendance: 75, alcohol: false, organiser: charity, cover: null}

- name: appliance-warranty
  facts:
    bought: {type: date, question: "When did the customer buy the product?", aliases: [purchase date]}
    price: {type: money, unit: USD, question: "How much did the customer pay for the product?"}
    has_receipt: {type: boolean, question: "Does the customer have proof of purchase?"}
    remedy: {type: choice, choices: [repair, replacement, refund], question: "What does the customer want us to do?"}
    serial: {type: text, question: "What is the product's serial number?"}
  cases:
    - text: |
        I got your stand mixer on March 14, 2026 for $329.99 and it has already started smoking. I've attached the store receipt. I don't want another one and I don't want it fixed, I just want my money back. Very disappointed, my mother's lasted thirty years.
      facts: {bought: 2026-03-14, price: 329.99, has_receipt: true, remedy: refund, serial: null}
    - text: |
        Warranty request
        Model: DW-450
        S/N: K7731-0942
        Order number: 5518820
        Purchased: August 2, 2025
        Fault first noticed: January 3, 2027
        Receipt available: No
        Preferred outcome: Send a technician to fix it
      facts: {bought: 2025-08-02, price: null, has_receipt: false, remedy: repair, serial: K7731-0942}
    - text: |
        HOMEWARD APPLIANCES - SALES RECEIPT
        Customer copy     11/27/2026
        Chest freezer CF200, serial FZ20881
          List price          549.00
          Holiday discount   -100.00
          Tax                   0.00
          PAID, VISA         $449.00
        Refunds within 30 days. Ask about our repair plans!
      facts: {bought: 2026-11-27, price: 449, has_receipt: true, remedy: null, serial: FZ20881}
    - text: |
        Cust called 1/8 re microwave, turntable dead. Bought "last summer", thinks $100-150. Threw out rcpt, pd cash, no other record. Wants new unit swapped in. Couldn't find serial plate. Ticket WR-30419.
      facts: {bought: null, price: null, has_receipt: false, remedy: replacement, serial: null}
    - text: |
        Agent: Can you read me the number on the back?
        Customer: Serial is TV55A0317.
        Agent: What did it cost?
        Customer: Eight hundred dollars even. It's on sale for 650 now, which stings.
        Agent: So, a refund?
        Customer: That's what I said at first, but no, I like the set. Just get it mended.
      facts: {bought: null, price: 800, has_receipt: null, remedy: repair, serial: TV55A0317}
    - text: |
        Dale's Repair and Replacement Service
        Inspection report, January 9, 2027

        Washer, serial WM-6620458, manufactured February 10, 2025. The drum bearing has failed through no fault of the user. A new bearing would cost $285 fitted. The owner has not yet said how she wishes to proceed.
      facts: {bought: null, price: null, has_receipt: null, remedy: null, serial: WM-6620458}
    - text: |
        Hello, I ordered and paid for the espresso machine on October 5, 2026 and it arrived on October 12. I put $200 down and the other $415 went on my card. It leaks from the base. I still have the invoice and can send it over. Please exchange it for one that works.
      facts: {bought: 2026-10-05, price: 615, has_receipt: true, remedy: replacement, serial: null}
    - text: |
        Thanks for contacting support. Your case number is CS-774120. To continue, reply with your proof of purchase and serial number (it looks like AB12345678). Products bought after January 1, 2025 may qualify for repair or replacement, and shipping is free on items over $50.
      facts: {bought: null, price: null, has_receipt: null, remedy: null, serial: null}
    - text: |
        RMA desk log
        Item          | Cordless vacuum V9
        Serial        | VC9-118273
        Date of sale  | Jun 21, 2026
        Amount paid   | $219.50
        Till slip     | Seen and copied
        Cust. request | Credit full amount back to card
      facts: {bought: 2026-06-21, price: 219.50, has_receipt: true, remedy: refund, serial: VC9-118273}
    - text: |
        Hi, my air purifier (serial AP3-55102) rattles constantly. I told your chat person I had the receipt, but it turns out that one was for the toaster, and I have nothing at all to show for the purifier. I know it was December 26, 2025 because we went out for the sales. What are my options?
      facts: {bought: 2025-12-26, price: null, has_receipt: false, remedy: null, serial: AP3-55102}
    - text: |
        Escalation: dryer not heating. Cust pd $689, wants engineer out to fix ASAP. Purchase date given as 4/3/26 on web form but 9/18/26 on phone, unresolved. Asked whether she kept the rcpt, no reply yet. Model no. TD-8800.
      facts: {bought: null, price: 689, has_receipt: null, remedy: repair, serial: null}
    - text: |
        To whom it may concern: the blender I purchased on September 9, 2026 has a cracked jug and a burnt-out motor. My neighbor paid $89 for the same one and you sent her a new unit when it failed. I would like a new unit too. My emailed order confirmation and payment receipt are enclosed.
      facts: {bought: 2026-09-09, price: null, has_receipt: true, remedy: replacement, serial: null}

- name: supplier-onboarding
  facts:
    iso9001: {type: boolean, question: "Does the supplier currently hold ISO 9001 certification?"}
    lead_time: {type: integer, unit: days, question: "How long does the supplier take to deliver an order?", aliases: [lead time]}
    min_order: {type: money, unit: EUR, question: "What is the smallest order the supplier accepts?"}
    role: {type: choice, choices: [manufacturer, distributor, service provider], question: "What kind of business is the supplier?"}
    founded: {type: date, question: "When was the company incorporated?"}
  cases:
    - text: |
        Dear Ms Lind, thanks for your interest. We make all our fasteners ourselves at our plant in Brno, which is certified to ISO 9001 through 2029. Goods reach you three weeks after you order. We can't take orders below €750, I'm afraid. Payment is 30 days net.
      facts: {iso9001: true, lead_time: 21, min_order: 750, role: manufacturer, founded: null}
    - text: |
        Vendor questionnaire
        Legal name: Almeda Trading BV
        Date of incorporation: 16 April 2009
        Activity: Wholesale of other makers' electrical parts
        ISO 14001: Yes
        ISO 9001: No
        Payment terms: 60 days
        Order to delivery: 4 days
        Minimum order value:
      facts: {iso9001: false, lead_time: 4, min_order: null, role: distributor, founded: 2009-04-16}
    - text: |
        Call w/ Brightway (contract office cleaning, no goods). Inc. 23/09/2015 per registry. Working towards 9001, first audit booked for May, so no cert yet. Won't take jobs under €300. Refs requested x2.
      facts: {iso9001: false, lead_time: null, min_order: 300, role: service provider, founded: 2015-09-23}
    - text: |
        Nordcert Assurance
        Certificate of registration

        The quality management system of Halvorsen Castings AS conforms to ISO 9001:2015.
        Scope: production of iron castings at its own foundry.
        First certified: 3 May 2012
        This issue: 3 May 2024
        Valid until: 2 May 2027
      facts: {iso9001: true, lead_time: null, min_order: null, role: manufacturer, founded: null}
    - text: |
        Welcome to PackDirect
        We stock and resell packaging from over 60 leading brands, many of them made in ISO 9001 factories. Serving Europe since the nineties! Delivery takes 3 to 10 days. Free shipping on orders over €500. Returns accepted for 14 days.
      facts: {iso9001: null, lead_time: null, min_order: null, role: distributor, founded: null}
    - text: |
        Buyer: How soon would we have the boards?
        Supplier: Ten days for us to build them on our line, then five days on the road.
        Buyer: Any floor on order size?
        Supplier: It used to be two thousand euros, but we've lowered it to twelve hundred.
        Buyer: And ISO 9001?
        Supplier: We had it until last June and let it lapse.
      facts: {iso9001: false, lead_time: 15, min_order: 1200, role: manufacturer, founded: null}
    - text: |
        Commercial Register - Extract
        Company        | Tessaro Componenti Srl
        Registered as a company on | 7 February 2001
        Share capital  | EUR 50,000
        Last accounts  | 31 December 2025
        Status         | Active
        Extract issued | 12 January 2027
      facts: {iso9001: null, lead_time: null, min_order: null, role: null, founded: 2001-02-07}
    - text: |
        QUOTATION 2291 - Ravel Industrie, authorised reseller of Koyama bearings
        Item            Qty     Unit      Total
        Bearing 6204    400     3.10   1,240.00
        Minimum order: EUR 250
        Delivery: 7 days from order
        Quote valid: 30 days
        Ravel Industrie is an ISO 9001 registered firm.
      facts: {iso9001: true, lead_time: 7, min_order: 250, role: distributor, founded: null}
    - text: |
        Hello, a few answers for your checklist. We're a translation agency, set up as a limited company on 1 December 2020, although I freelanced from 2014. Every order is returned in 2 days. Our smallest billable job is €45. I'll have to ask my partner about the quality certificates.
      facts: {iso9001: null, lead_time: 2, min_order: 45, role: service provider, founded: 2020-12-01}
    - text: |
        Sourcing note re Okten Plastik. Own injection moulding factory, Izmir. 9001 cert verified on registrar's site, current. Our incumbent delivers in 28 days w/ €5k MOV; would switch if Okten can beat both. Their terms not yet received.
      facts: {iso9001: true, lead_time: null, min_order: null, role: manufacturer, founded: null}
    - text: |
        Lumen Werk GmbH
        Incorporated in Graz on 28 June 1996

        Notice to customers, 5 January 2027
        Our letter of December announced a delivery time of four weeks. That was an error: all orders are delivered in six weeks. The lowest order value we will process remains €1,500.
      facts: {iso9001: null, lead_time: 42, min_order: 1500, role: null, founded: 1996-06-28}
    - text: |
        Supplier record 00871
        Name: Corvid IT Support Ltd
        Line of business: Helpdesk and consultancy
        Added to our system: 9 January 2027
        Company formed: 30 October 2017
        Quality standard ISO 9001 held: Y
        Credit limit: €20,000
        Notice period: 90 days
      facts: {iso9001: true, lead_time: null, min_order: null, role: service provider, founded: 2017-10-30}

- name: trial-screening
  facts:
    age: {type: integer, unit: years, question: "How old is the patient?"}
    weight: {type: number, unit: kg, question: "How much does the patient weigh?"}
    smoking: {type: choice, choices: [never, former, current], question: "What is the patient's smoking status?"}
    insulin: {type: boolean, question: "Is the patient taking insulin?"}
    diagnosed: {type: date, question: "When was the patient diagnosed with diabetes?"}
  cases:
    - text: |
        Screening visit 12/01/27. 58 y/o M, T2DM dx 14/03/2019. Wt 94.2 kg, ht 178 cm, BP 138/84. Meds: metformin only, no insulin. Ex-smoker, quit 2015. Keen to take part, PIS given.
      facts: {age: 58, weight: 94.2, smoking: former, insulin: false, diagnosed: 2019-03-14}
    - text: |
        Hello, I saw your poster at the pharmacy. I'm sixty-three and have had diabetes for ten years or so. I inject insulin every night before bed. I've never touched a cigarette in my life, though my husband gets through twenty a day. I'd love to get down to 70 kg. Would I be suitable?
      facts: {age: 63, weight: null, smoking: never, insulin: true, diagnosed: null}
    - text: |
        Pre-screening form
        Date of birth: 22 July 1974
        Body weight: 200 lb
        Tobacco: 10 cigarettes a day
        Diabetes first confirmed on: 5 November 2021
        Current medicines: (see attached list)
        Emergency contact: sister, age 49
      facts: {age: 52, weight: 90.72, smoking: current, insulin: null, diagnosed: 2021-11-05}
    - text: |
        Royal Wexbridge Hospital
        Diabetes, Insulin Pump and Stop Smoking Services
        7 January 2027

        Dear Dr Amin, please consider Mrs Joan Platt, aged 67, for your study. She was 81 kg on our scales today, down from 88 kg a year ago. She is well motivated and has her own transport.
      facts: {age: 67, weight: 81, smoking: null, insulin: null, diagnosed: null}
    - text: |
        Nurse: Are you on insulin?
        Patient: No. The doctor says I might need it if the tablets stop working.
        Nurse: Do you smoke?
        Patient: No. Well, that's not true, I do, a few every evening.
        Nurse: When were you told you had diabetes?
        Patient: On the 2nd of February 2024, I've got the letter here.
        Nurse: Weight?
        Patient: Somewhere between 85 and 90 kilos.
      facts: {age: null, weight: null, smoking: current, insulin: false, diagnosed: 2024-02-02}
    - text: |
        Central Laboratory report
        Patient: R. Osei     DOB: 30 Jan 1980     Collected: 8 Jan 2027
        Test               Result    Reference
        HbA1c              61        20-41 mmol/mol
        Fasting insulin    14        2-25 mU/L
        Creatinine         79        60-110 umol/L
        Weight at draw: 102.5 kg
      facts: {age: 46, weight: 102.5, smoking: null, insulin: null, diagnosed: null}
    - text: |
        Join the GLIDE study
        We are looking for adults aged 40 to 75 who weigh at least 60 kg, do not smoke and are not using insulin. You must have been diagnosed with type 2 diabetes before 1 January 2026. "It was easy," says Pat, 55, who took part in an earlier study.
      facts: {age: null, weight: null, smoking: null, insulin: null, diagnosed: null}
    - text: |
        Chart review: F, 49. Lifelong non-smoker. HTN dx 10/06/2016; DM dx 27/09/2020. On basal insulin glargine 22u nocte + metformin. Mother also diabetic, dx at 60. No recent wt on file.
      facts: {age: 49, weight: null, smoking: never, insulin: true, diagnosed: 2020-09-27}
    - text: |
        I'm writing about my father, who would be the one joining. I'm 41 and he is 72. He weighs 76 kilos. He was on insulin for a while after his operation but came off it completely last spring. He gave up his pipe and cigarettes twenty years ago. Could I come along to the visits?
      facts: {age: 72, weight: 76, smoking: former, insulin: false, diagnosed: null}
    - text: |
        Parkside Medical Practice - Patient summary
        Name: Hugo Marin
        Registered with us: 4 May 2010
        Problems: Type 2 diabetes (diagnosis made 18 August 2017)
        Repeat medication: insulin aspart with meals; atorvastatin 20 mg
        Latest weight: 110 kg (6 January 2027)
        Smoking: not recorded
      facts: {age: null, weight: 110, smoking: null, insulin: true, diagnosed: 2017-08-18}
    - text: |
        Site query, subj 0412, age 61. Source docs conflict: intake sheet says never smoked, same-day nurse note says smokes 15/day. Pls clarify. Wt 68.4 kg confirmed. Diabetes diet-controlled, takes no meds of any kind. Consent signed 06/01/2027.
      facts: {age: 61, weight: 68.4, smoking: null, insulin: false, diagnosed: null}
    - text: |
        Dear study team, I only found out I was diabetic on 19 October 2026, so this is all new to me. The shock made me stop smoking that very week and I haven't had one since. I've also lost 6 kg. I work shifts, so are evening appointments possible? Best wishes, Neil
      facts: {age: null, weight: null, smoking: former, insulin: null, diagnosed: 2026-10-19}

- name: farm-grant
  facts:
    area: {type: number, unit: hectares, question: "How much land does the applicant farm in total?"}
    farm_type: {type: choice, choices: [dairy, arable, sheep, poultry, fruit], question: "What is the farm's main enterprise?"}
    organic: {type: boolean, question: "Is the farm certified organic?"}
    grant: {type: money, unit: GBP, question: "How much grant is the applicant asking for?"}
    workers: {type: integer, question: "How many people work on the farm, including the applicant?"}
  cases:
    - text: |
        Dear grants team, we milk 140 cows on 96 hectares outside Tiverley, and have held our organic certificate since 2018. The work is done by me, my wife and one herdsman. We'd like £18,000 towards a slurry store cover, which will cost £45,000 altogether.
      facts: {area: 96, farm_type: dairy, organic: true, grant: 18000, workers: 3}
    - text: |
        Capital grant application
        Holding: Longacre Farm
        Land owned and farmed: 120 ha
        Land rented in and farmed: 65.5 ha
        Main activity: Wheat, barley and oilseed rape
        Organic certification: None
        Total project cost: £62,000
        Contribution sought from the scheme: £24,800
      facts: {area: 185.5, farm_type: arable, organic: false, grant: 24800, workers: null}
    - text: |
        Site visit 08/01. Hill farm, 600 breeding ewes, no other stock. Appl works it single-handed. 310 ha all told. Wants help w/ fencing, no figure yet; rec'd £7,500 under 2023 round. Thinking about organic conversion, still conventional for now.
      facts: {area: 310, farm_type: sheep, organic: false, grant: null, workers: 1}
    - text: |
        Greenleaf Organic Certification Ltd
        10 January 2027

        Dear Mr Ashby,
        Thank you for booking two places at our soil health open day, which is open to all farmers. It is hosted by a 200 hectare dairy farm near you. The fee of £60 has been received. Please bring boots.
      facts: {area: null, farm_type: null, organic: null, grant: null, workers: null}
    - text: |
        Adviser: What do you produce?
        Farmer: Eggs. Sixteen thousand laying hens, that's the business.
        Adviser: How many of you work there?
        Farmer: Five, counting me.
        Adviser: And the sum you're applying for?
        Farmer: I'd put twelve thousand pounds, but the quote came in lower, so make it nine and a half thousand.
      facts: {area: null, farm_type: poultry, organic: null, grant: 9500, workers: 5}
    - text: |
        Welcome to Pippin Hill
        Our family grows apples, pears and plums on 100 acres, which is the whole of the farm. Every tree is certified organic and inspected each year. At harvest anywhere from 10 to 30 pickers join us. Boxes from £14, delivered to your door.
      facts: {area: 40.47, farm_type: fruit, organic: true, grant: null, workers: null}
    - text: |
        Rural Payments - Holding summary
        Business: J & M Tolley
        Total farmed area       | 74.20 ha
        Area under this option  | 8.50 ha
        Labour, incl. applicant | 2 people
        Grant applied for       | £5,525.00
        Paid to date, all years | £31,140.00
        Organic status          | not supplied
      facts: {area: 74.2, farm_type: null, organic: null, grant: 5525, workers: 2}
    - text: |
        Hello, I'm after £6,200 to put hedges back along the bottom field, which is 11 hectares and the smallest we have. We were a dairy farm until Dad sold the herd, and now it's all cereals. My neighbour, who is certified organic, got the same grant and said to write to you.
      facts: {area: null, farm_type: arable, organic: null, grant: 6200, workers: null}
    - text: |
        Marsh & Daughter, Agricultural Accountants

        We act for the applicant, Mrs Eleri Rees, whose income comes chiefly from lamb and wool. She works the holding with her two sons and no one else. The farm gave up its organic licence in 2025 and has not renewed it. Turnover last year was £88,400.
      facts: {area: null, farm_type: sheep, organic: false, grant: null, workers: 3}
    - text: |
        Appl 3318: strawberries + raspberries under tunnels. Organic cert checked, valid. Claim = £4,000 for reservoir liner + £2,750 for drip lines. Total farm area 22 ha on form but 31 ha on applicant's map, needs resolving before panel.
      facts: {area: null, farm_type: fruit, organic: true, grant: 6750, workers: null}
    - text: |
        Expression of interest
        Farm: Brook End
        Size of holding: 58 ha
        Sector: Milk production
        People working on the holding (yourself included): 4
        People living on the holding: 7
        Amount requested (maximum £25,000):
        Certified organic (Y/N): N
      facts: {area: 58, farm_type: dairy, organic: false, grant: null, workers: 4}
    - text: |
        Good afternoon, we rear broiler chickens and the whole place is just 9.5 hectares, though we hope to buy another 20 next door. I am requesting £14,250 for heat exchangers in the sheds. If the expansion goes ahead there would be work for six people. When does the panel meet?
      facts: {area: 9.5, farm_type: poultry, organic: null, grant: 14250, workers: null}
- name: energy-support
  facts:
    household_size:
      type: integer
      question: How many people live in the household?
    income:
      type: money
      question: What is the household's total monthly income?
      unit: GBP per month
    heating:
      type: choice
      question: How is the home mainly heated?
      choices:
      - gas
      - electric
      - oil
      - solid fuel
    prepayment:
      type: boolean
      question: Does the household have a prepayment meter?
    arrears:
      type: boolean
      question: Is the household behind with its energy bills?
  cases:
  - text: Hello, it's me, my partner and our three girls here. I bring home £1,450 a month and he gets £900, nothing else coming in. The gas boiler eats money and I'm topping up the key at the shop twice a week. Any help welcome. Carly
    facts:
      household_size: 5
      income: 2350
      heating: gas
      prepayment: true
      arrears: null
  - text: T/c Mr Abbot, 81. Lives alone. Sole income pension £240 pw. Storage heaters throughout. Credit meter, billed quarterly, all paid up. Daughter visits Sundays.
    facts:
      household_size: 1
      income: 1040
      heating: electric
      prepayment: false
      arrears: false
  - text: 'WARM HOMES FORM

      Occupants: 3

      Combined income (yearly): £27,600

      Main fuel: Heating oil

      Meter: Standard credit

      Owed to supplier: £412, overdue

      Contact: mornings'
    facts:
      household_size: 3
      income: 2300
      heating: oil
      prepayment: false
      arrears: true
  - text: 'Northgate Energy

      4 January 2027

      Dear Ms Rahman,

      Your account is £286.40 overdue. As agreed, we will collect £5 a week through your pay-as-you-go meter until it is cleared.'
    facts:
      household_size: null
      income: null
      heating: null
      prepayment: true
      arrears: true
  - text: I'm writing for my parents, who live on their own in a cottage warmed only by a coal fire. Their pensions come to £1,620 a month between them and that is all they have. They have never missed an electric bill. I live in Leeds with my two boys.
    facts:
      household_size: 2
      income: 1620
      heating: solid fuel
      prepayment: null
      arrears: false
  - text: There are four of us. My own wage is £1,300 a month; my husband works too but I'd have to ask what he gets. We pay by direct debit on an ordinary credit meter and are £60 in credit. Gas central heating.
    facts:
      household_size: 4
      income: null
      heating: gas
      prepayment: false
      arrears: false
  - text: Home visit 11/1. Mum + baby, no one else in flat. UC £980/mth is only income. Heats with plug-in radiators. Top-up card meter, £3 left on it. Also owes supplier £190 from missed bills.
    facts:
      household_size: 2
      income: 980
      heating: electric
      prepayment: true
      arrears: true
  - text: 'Fuel voucher request

      Adults at home: 2

      Children at home: 4

      Pay as you go meter: Yes

      Energy debt: None

      Heating: Mains gas

      Household income:

      Voucher sought: £49'
    facts:
      household_size: 6
      income: null
      heating: gas
      prepayment: true
      arrears: false
  - text: We had the key meter taken out last spring and get monthly bills now, but I've missed the last two. Filling the oil tank for the boiler cost £640 and wiped me out. I live by myself.
    facts:
      household_size: 1
      income: null
      heating: oil
      prepayment: false
      arrears: true
  - text: Good afternoon. My wife and I have the house to ourselves and manage on £21,000 a year all told. We had an air source heat pump put in in 2024. Is there any scheme for people like us?
    facts:
      household_size: 2
      income: 1750
      heating: electric
      prepayment: null
      arrears: null
- name: council-tax-reduction
  facts:
    adults:
      type: integer
      question: How many adults live in the home?
    savings:
      type: money
      question: How much does the applicant have in savings?
      unit: GBP
      aliases:
      - capital
    moved_in:
      type: date
      question: When did the applicant move to their current address?
    rents:
      type: boolean
      question: Does the applicant rent their home?
    working:
      type: boolean
      question: Is the applicant in paid work?
  cases:
  - text: I'm a council tenant and have lived here by myself since 3 April 2021. I was laid off in November and haven't found anything. I have £850 put by. The bill of £1,340 is beyond me.
    facts:
      adults: 1
      savings: 850
      moved_in: 2021-04-03
      rents: true
      working: false
  - text: Dear Sir, my wife and I own the house outright and nobody else lives with us. We are both fully retired. Our nest egg stands at £11,200. We came here on 19 June 1998. Yours, H. Pell
    facts:
      adults: 2
      savings: 11200
      moved_in: 1998-06-19
      rents: false
      working: false
  - text: 'Reduction claim

      Residents aged 18+: 3

      Tenure: Private let

      At address since: 15/08/2025

      Occupation: Part-time cleaner

      Capital held: Nil

      Property band: B'
    facts:
      adults: 3
      savings: 0
      moved_in: 2025-08-15
      rents: true
      working: true
  - text: 'Clmt drives for a bakery, 25 hrs. Mortgaged semi, lives w/ husband and twins (6). Savings: ISA £2,000 plus £450 in building society, no others. Moved in approx 2019.'
    facts:
      adults: 2
      savings: 2450
      moved_in: null
      rents: false
      working: true
  - text: 'Riverbank Housing Association

      Dear Mr Osei,

      This confirms that your tenancy began, and you took up occupation, on 7 September 2026. Your weekly rent is £112.50 and your account is clear.'
    facts:
      adults: null
      savings: null
      moved_in: 2026-09-07
      rents: true
      working: null
  - text: I look after my aunt's paperwork. She lives alone in the bungalow she bought, and gave up work years ago. I've lent her £500 from my own savings of £6,000 so she could fix the fence.
    facts:
      adults: 1
      savings: null
      moved_in: null
      rents: false
      working: false
  - text: Hi, got the keys and moved in on 2 January this year, just me and my son who's nine. Landlord charges £725. I do nights at the care home. Not a penny saved I'm afraid.
    facts:
      adults: 1
      savings: 0
      moved_in: 2027-01-02
      rents: true
      working: true
  - text: 'Harbour Building Society

      Summary for Mrs L Quinn, owner-occupier

      Home mortgage balance     £84,300.00

      Total savings              £3,975.20

      Interest this year            £88.14'
    facts:
      adults: null
      savings: 3975.2
      moved_in: null
      rents: false
      working: null
  - text: 'Name: Tomasz Wrona

      Grown-ups in property, including you: 4

      Employer: Delta Packaging (current)

      Savings and investments: £1,100

      Date of moving in: 28 Feb 2024'
    facts:
      adults: 4
      savings: 1100
      moved_in: 2024-02-28
      rents: null
      working: true
  - text: Office visit. Ms Dale unemployed, signing on. Shares with her sister (34), just the two of them. Says she has between two and three thousand in the bank. Moved in 30/10/2026.
    facts:
      adults: 2
      savings: null
      moved_in: 2026-10-30
      rents: null
      working: false
- name: free-school-meals
  facts:
    children:
      type: integer
      question: How many children does the applicant have?
    income:
      type: money
      question: What is the household's total yearly income?
      unit: GBP per year
    child_dob:
      type: date
      question: What is the pupil's date of birth?
    universal_credit:
      type: boolean
      question: Does the family receive Universal Credit?
    dietary:
      type: boolean
      question: Does the pupil have any special dietary needs?
  cases:
  - text: Hi, I'd like dinners for Maisie, born 14 March 2019, the eldest of my three. We're on UC and with my wages it all comes to £1,400 a month. She can't have dairy. Thanks, Jo
    facts:
      children: 3
      income: 16800
      child_dob: 2019-03-14
      universal_credit: true
      dietary: true
  - text: 'MEALS APPLICATION

      Pupil: Idris Khan

      Born: 22/09/2017

      Children in family: 2

      Family income per annum: £24,500

      Universal Credit: No

      Food requirements: Halal only'
    facts:
      children: 2
      income: 24500
      child_dob: 2017-09-22
      universal_credit: false
      dietary: true
  - text: Dad rang re Leo (DOB 17.05.2020), only child. Dad earns £14,000, mum £9,500, no other income, no benefits claimed. Leo eats anything, no allergies. Form posted.
    facts:
      children: 1
      income: 23500
      child_dob: 2020-05-17
      universal_credit: false
      dietary: false
  - text: 'Universal Credit statement

      Mrs A Boateng

      Standard allowance       £400.14

      Children (all 4)       £1,171.24

      Deductions                £45.00

      Paid 8 January         £1,526.38'
    facts:
      children: 4
      income: null
      child_dob: null
      universal_credit: true
      dietary: null
  - text: Our Universal Credit stopped in August when I got more hours. We now live on £410 a week in total. I have two boys and this is for Sam, who is coeliac and turns eight in the spring.
    facts:
      children: 2
      income: 21320
      child_dob: null
      universal_credit: false
      dietary: true
  - text: I'm writing for my daughter as her English is limited. She has five children and gets Universal Credit. Amina, who starts with you on 1 February, was born on 30 November 2021. No restrictions on what she eats.
    facts:
      children: 5
      income: null
      child_dob: 2021-11-30
      universal_credit: true
      dietary: false
  - text: 'Child''s name: Ruby Tate

      Birthday: 25 December 2016

      Class: 5B

      Allergies or special diet: None

      Benefits: Universal Credit, Child Benefit

      All household income: £620 a fortnight'
    facts:
      children: null
      income: 16120
      child_dob: 2016-12-25
      universal_credit: true
      dietary: false
  - text: Dear office, does Oscar qualify? Our joint income is £31,000 and we don't claim a thing. Paying £2.60 a day each for him and his sister, our only two, is adding up fast.
    facts:
      children: 2
      income: 31000
      child_dob: null
      universal_credit: false
      dietary: null
  - text: 'Note from school nurse for meals file: Priya Nair, Year 2, d.o.b. 18 January 2020. Severe peanut allergy, pen kept in office. Mother will bring proof of income on 21 January.'
    facts:
      children: null
      income: null
      child_dob: 2020-01-18
      universal_credit: null
      dietary: true
  - text: It's only me and my one daughter Elsie. I'm hoping to get to £20,000 next year but right now everything we have coming in is £15,200 a year. She needs no special diet, she's just slow to finish!
    facts:
      children: 1
      income: 15200
      child_dob: null
      universal_credit: null
      dietary: false
- name: legal-aid
  facts:
    matter:
      type: choice
      question: What kind of legal problem does the client have?
      choices:
      - housing
      - family
      - employment
      - immigration
      - debt
    outgoings:
      type: money
      question: What are the household's total monthly outgoings?
      unit: GBP per month
      aliases:
      - expenses
    hearing:
      type: date
      question: When is the hearing?
    represented:
      type: boolean
      question: Does the client already have a lawyer?
    partner:
      type: boolean
      question: Does the client live with a partner?
  cases:
  - text: My landlord is taking me to court on 9 February 2027 to get me out. I've no solicitor. My wife and I spend £1,680 a month on everything at home, of which £850 is rent. Please help.
    facts:
      matter: housing
      outgoings: 1680
      hearing: 2027-02-09
      represented: false
      partner: true
  - text: 'Intake: unfair dismissal, tribunal listed 22/03/2027. Sacked 4/9/26. Ms Grant of Grant & Co acting. Client single, lives alone. Total spend £300 pw.'
    facts:
      matter: employment
      outgoings: 1300
      hearing: 2027-03-22
      represented: true
      partner: false
  - text: 'Area of law: Asylum appeal

      Court date: 16 April 2027

      Current solicitor: None

      Living with spouse/partner: No

      All monthly expenses: £540

      Interpreter: Tigrinya'
    facts:
      matter: immigration
      outgoings: 540
      hearing: 2027-04-16
      represented: false
      partner: false
  - text: 'Marsh & Lowe Solicitors

      12 January 2027

      We act for Mrs Ellis in her divorce and child arrangements case, to be heard on 3 March 2027. She now lives with only her two children. Our fees to date are £1,900.'
    facts:
      matter: family
      outgoings: null
      hearing: 2027-03-03
      represented: true
      partner: false
  - text: 'The credit card company is suing me for £4,300. No court date yet. My boyfriend and I share a flat: rent £700, bills £260, food £300, travel £90 each month and that''s the lot. I''m handling the case myself.'
    facts:
      matter: debt
      outgoings: 1350
      hearing: null
      represented: false
      partner: true
  - text: My brother's visa was refused and his appeal has been moved from 20 January to 18 May 2027. He has a barrister through the mosque. He and his wife live in Luton and pay £950 in rent.
    facts:
      matter: immigration
      outgoings: null
      hearing: 2027-05-18
      represented: true
      partner: true
  - text: Drop-in note. Client wants contact with his son; ex is refusing. Ex has a solicitor, client has nobody. Now cohabiting with new girlfriend. Hearing sometime in March.
    facts:
      matter: family
      outgoings: null
      hearing: null
      represented: false
      partner: true
  - text: 'Means form

      Problem: Unpaid wages from employer

      Status: Widowed, living alone

      Household spending per year: £13,800

      Household income per year: £14,900

      Signed: 6 January 2027'
    facts:
      matter: employment
      outgoings: 1150
      hearing: null
      represented: null
      partner: false
  - text: 'COUNTY COURT AT DERBY

      Notice to tenant: Mr P Shaw

      Your landlord''s claim for possession of 8 Mill Row will be heard on 27 January 2027 at 10am. A copy has gone to your solicitors, Birch Legal.'
    facts:
      matter: housing
      outgoings: null
      hearing: 2027-01-27
      represented: true
      partner: null
  - text: Hello, bailiffs keep writing about a loan we couldn't repay. My husband and I have been in this house 20 years and it costs us £2,050 a month to live, all in. Can I book an appointment?
    facts:
      matter: debt
      outgoings: 2050
      hearing: null
      represented: null
      partner: true
- name: childcare-subsidy
  facts:
    work_hours:
      type: number
      question: How many hours a week does the applicant work?
      unit: hours per week
    fees:
      type: money
      question: How much does the family pay for childcare?
      unit: USD per month
    child_age:
      type: integer
      question: How old is the child?
      unit: years
    single_parent:
      type: boolean
      question: Is the applicant a single parent?
    licensed:
      type: boolean
      question: Is the childcare provider licensed?
  cases:
  - text: Hi! I'm raising Mateo, 3, on my own. I work four 8-hour shifts a week at the clinic. His daycare is state licensed and costs me $210 a week. Is there any help? Rosa
    facts:
      work_hours: 32
      fees: 910
      child_age: 3
      single_parent: true
      licensed: true
  - text: 'Child''s birth date: June 4, 2024

      Parent status: Married, living together

      Applicant''s weekly hours: 40

      Provider: Little Oaks

      State license: Active

      Monthly tuition: $1,150'
    facts:
      work_hours: 40
      fees: 1150
      child_age: 2
      single_parent: false
      licensed: true
  - text: Applicant is a widower, sole parent of girl age 4. Works 37.5 hrs/wk. Neighbor watches her for $400/mo, has no license. Rent $1,100. Gave provider list.
    facts:
      work_hours: 37.5
      fees: 400
      child_age: 4
      single_parent: true
      licensed: false
  - text: 'SUNBEAM LEARNING CENTER

      Licensed by the State of Ohio, No. 44817

      Child: Ava Moore (age 1)

      January monthly tuition     $1,320.00

      Paid by parent              $1,320.00

      Balance                         $0.00'
    facts:
      work_hours: null
      fees: 1320
      child_age: 1
      single_parent: null
      licensed: true
  - text: My husband works 50 hours a week and I do 20. His mom minds our five-year-old at our place and we give her $300 a month. She isn't licensed or anything. Could I still apply?
    facts:
      work_hours: 20
      fees: 300
      child_age: 5
      single_parent: false
      licensed: false
  - text: 'Cedar Foods, Human Resources

      To the subsidy office:

      Your applicant Dana Willis works 60 hours per two-week pay period at $17.25 an hour. She has been with us for 3 years.'
    facts:
      work_hours: 30
      fees: null
      child_age: null
      single_parent: null
      licensed: null
  - text: Writing for my sister, a solo mom. Her boy was born February 20, 2023. She pays an unlicensed sitter $150 a week so she can waitress, anywhere from 15 to 30 hours.
    facts:
      work_hours: null
      fees: 650
      child_age: 3
      single_parent: true
      licensed: false
  - text: My wife and I are bringing up our daughter together; she just had her second birthday. Nursery runs us $12,600 a year. I teach 35 hours a week. What papers do you need?
    facts:
      work_hours: 35
      fees: 1050
      child_age: 2
      single_parent: false
      licensed: null
  - text: 'Recertification

      One-parent household: Yes

      Hours worked each week: 28

      Age of child: 6

      Care: After-school club, county licensed

      Cost: to be confirmed by the club'
    facts:
      work_hours: 28
      fees: null
      child_age: 6
      single_parent: true
      licensed: true
  - text: Phoned 1/12. Mother lives with child's father, co-parenting. Used to work 40 hrs, now 24 a week. Home daycare's license lapsed and was not renewed. Pays $780 monthly.
    facts:
      work_hours: 24
      fees: 780
      child_age: null
      single_parent: false
      licensed: false
- name: car-finance
  facts:
    price:
      type: money
      question: What is the price of the car?
      unit: GBP
    salary:
      type: money
      question: What does the applicant earn a year before tax?
      unit: GBP per year
    term:
      type: integer
      question: Over how many months does the applicant want to pay?
      unit: months
    full_licence:
      type: boolean
      question: Does the applicant hold a full driving licence?
    trade_in:
      type: boolean
      question: Is the applicant trading in a vehicle?
  cases:
  - text: Hi, I'm after the blue Focus at £11,495, spread over four years. I'm on £32,000 before tax and passed my test in 2015. I'd like to put my old Corsa towards it. Cheers, Dan
    facts:
      price: 11495
      salary: 32000
      term: 48
      full_licence: true
      trade_in: true
  - text: 'FINANCE PROPOSAL

      Cash price: £18,250

      Deposit: £2,000

      Agreement length: 36 months

      Gross monthly pay: £3,100

      Licence: Full UK

      Part exchange: None'
    facts:
      price: 18250
      salary: 37200
      term: 36
      full_licence: true
      trade_in: false
  - text: Walk-in, 19, provisional only. First car so nothing to swap. Likes the Aygo, £6,800. Gross £13/hr, 40 hrs a week. Wants five years to pay.
    facts:
      price: 6800
      salary: 27040
      term: 60
      full_licence: false
      trade_in: false
  - text: 'BRAMLEY LOGISTICS LTD   Payslip December 2026

      Employee: S Kaur

      Monthly gross pay     £2,450.00

      Income tax              £280.50

      National Insurance      £112.16

      Net pay               £2,057.34'
    facts:
      price: null
      salary: 29400
      term: null
      full_licence: null
      trade_in: null
  - text: My wife earns £45,000 but the loan would be in my name only. The Kia is £21,000 and we're keeping our present car, not trading it. I've a clean full licence. 42 months would suit.
    facts:
      price: 21000
      salary: null
      term: 42
      full_licence: true
      trade_in: false
  - text: 'Eastway Motors quotation

      Customer: Mr Lyle

      Skoda Octavia on the road    £15,990

      Less your Astra               £3,200

      To finance                   £12,790

      Repayable in 24 monthly instalments'
    facts:
      price: 15990
      salary: null
      term: 24
      full_licence: null
      trade_in: true
  - text: I'm still a learner, test is in March. I'd hand over my moped as part payment for the £5,250 Fiesta. My wages are £480 a week gross. Three or four years, I haven't decided.
    facts:
      price: 5250
      salary: 24960
      term: null
      full_licence: false
      trade_in: true
  - text: Emailing for Dad, who doesn't do computers. He's held a full licence for 40 years and still earns £26,500 gross as a caretaker. He wants you to take his van in exchange and to pay over two years.
    facts:
      price: null
      salary: 26500
      term: 24
      full_licence: true
      trade_in: true
  - text: 'Applicant: Nia Brooks

      Driving entitlement: None, surrendered (carer will drive)

      Vehicle cost: £13,400

      Annual salary: £29,000

      Number of monthly payments: 54'
    facts:
      price: 13400
      salary: 29000
      term: 54
      full_licence: false
      trade_in: null
  - text: Saw the Golf advertised for £9,999. Could I do it across 30 months with £1,500 down? I sold my last car privately so there's no part-ex. I can come on Saturday.
    facts:
      price: 9999
      salary: null
      term: 30
      full_licence: null
      trade_in: false
- name: mortgage-precheck
  facts:
    income:
      type: money
      question: What is the household's total income before tax?
      unit: GBP per year
    deposit:
      type: money
      question: How large is the deposit?
      unit: GBP
    property:
      type: choice
      question: What kind of property is being bought?
      choices:
      - house
      - flat
      - bungalow
    first_time:
      type: boolean
      question: Is the applicant a first-time buyer?
    self_employed:
      type: boolean
      question: Is the applicant self-employed?
  cases:
  - text: We've never owned before and have found a three-bed semi at £260,000. I'm a salaried nurse on £36,000 and Tom earns £41,000. We've got £30,000 to put down. What could we borrow?
    facts:
      income: 77000
      deposit: 30000
      property: house
      first_time: true
      self_employed: false
  - text: 'Decision in principle

      Joint gross income: £92,500

      Down payment: £60,000

      Buying: Second-floor apartment

      Owned before: Yes

      Work status: Sole trader

      Term: 25 years'
    facts:
      income: 92500
      deposit: 60000
      property: flat
      first_time: false
      self_employed: true
  - text: Client is a freelance designer, lives alone, £48k pre-tax. Selling current home to buy a bungalow at £300,000 with 20% down. No loans. Call back Tues.
    facts:
      income: 48000
      deposit: 60000
      property: bungalow
      first_time: false
      self_employed: true
  - text: 'Holt Engineering Ltd

      Dear lender,

      Ms Farah Ali is a permanent employee on a salary of £39,400. We understand that she is applying jointly with her husband, who works elsewhere.'
    facts:
      income: null
      deposit: null
      property: null
      first_time: null
      self_employed: false
  - text: Hello, I run my own plumbing business and this would be my first step on the ladder. It's a studio flat. My deposit is £12,000 from me plus £8,000 from Mum. Profits vary a lot.
    facts:
      income: null
      deposit: 20000
      property: flat
      first_time: true
      self_employed: true
  - text: Our son asked us to write. He lives alone and is employed by the council at £2,750 a month gross, his only income. He has never had a place of his own and has £15,500 ready as deposit on a terraced house.
    facts:
      income: 33000
      deposit: 15500
      property: house
      first_time: true
      self_employed: false
  - text: 'Enquiry type: Home mover (existing owner)

      New property: Detached bungalow

      Price: £385,000

      Equity going in as deposit: £140,000

      Total household earnings, gross: £68,000'
    facts:
      income: 68000
      deposit: 140000
      property: bungalow
      first_time: false
      self_employed: null
  - text: I was self-employed until 2024 but am now on the payroll at a school. Together we gross £58,000. We own a flat and are moving up to a detached house. Deposit depends on the sale.
    facts:
      income: 58000
      deposit: null
      property: house
      first_time: false
      self_employed: false
  - text: 'Branch note: couple, both FTBs. Offer accepted on a top-floor flat, £189,000. Deposit £18,900 seen on statement. Payslips and ID still to come.'
    facts:
      income: null
      deposit: 18900
      property: flat
      first_time: true
      self_employed: null
  - text: I work for myself as a childminder, and our household makes £5,000 a month before tax. We haven't started viewing yet but have £25,000 set aside as a deposit. Can we talk?
    facts:
      income: 60000
      deposit: 25000
      property: null
      first_time: null
      self_employed: true
- name: tenant-referencing
  facts:
    occupants:
      type: integer
      question: How many people will live in the property?
    rent:
      type: money
      question: What rent does the applicant pay now?
      unit: GBP per month
    move_date:
      type: date
      question: When does the applicant want to move in?
    pets:
      type: boolean
      question: Does the applicant have pets?
    smoker:
      type: boolean
      question: Does the applicant smoke?
  cases:
  - text: Hi, it'd be me, my fiancé and our spaniel. Neither of us smokes. We pay £895 a month at the moment and would love to move in on 1 March 2027. Is there parking?
    facts:
      occupants: 2
      rent: 895
      move_date: 2027-03-01
      pets: true
      smoker: false
  - text: 'TENANT DETAILS

      Persons moving in: 4

      Present rent: £225 weekly

      Start wanted: 20/02/2027

      Animals: None

      Smoker: Yes

      Employer: City Buses

      Guarantor: No'
    facts:
      occupants: 4
      rent: 975
      move_date: 2027-02-20
      pets: false
      smoker: true
  - text: 'Ashby Lettings

      Reference for Mr Cole

      Mr Cole has been our tenant since 5 May 2022 and pays £740 per calendar month, always on time. He keeps one cat with our consent.'
    facts:
      occupants: null
      rent: 740
      move_date: null
      pets: true
      smoker: null
  - text: 'Viewing note: applicant would be on her own. Happy with the £1,100 asking rent. No animals. Smokes roll-ups, says outside only. Wants keys 6 Feb 2027.'
    facts:
      occupants: 1
      rent: null
      move_date: 2027-02-06
      pets: false
      smoker: true
  - text: I'm enquiring for my mother, who'd be the sole occupant apart from her budgie. She gave up cigarettes ten years ago. Her current place is £620 a month. She'd move around Easter.
    facts:
      occupants: 1
      rent: 620
      move_date: null
      pets: true
      smoker: false
  - text: We are a family of five, no pets, all non-smokers. Our landlord is selling so we need to be in on 13 March 2027. He charges us £1,250 a month and holds a £1,400 deposit.
    facts:
      occupants: 5
      rent: 1250
      move_date: 2027-03-13
      pets: false
      smoker: false
  - text: Three of us mates want the house from 1 July 2027. I'm at my parents' now and pay no rent. I do like a cigarette but would keep it to the garden. I earn £27,000.
    facts:
      occupants: 3
      rent: 0
      move_date: 2027-07-01
      pets: null
      smoker: true
  - text: 'Name: Elena Popa

      Adults to be housed: 1

      Children to be housed: 2

      Pets:

      Tobacco use: Never

      Rent at current address: £810 pcm

      Preferred move-in: 29 January 2027'
    facts:
      occupants: 3
      rent: 810
      move_date: 2027-01-29
      pets: null
      smoker: false
  - text: Rang applicant. Lodger, pays £300 a fortnight. Has two house rabbits, asks if landlord would mind. Smokes ten a day. No date fixed as notice not yet given.
    facts:
      occupants: null
      rent: 650
      move_date: null
      pets: true
      smoker: true
  - text: Dear Ms Webb, my husband and I would like to take the cottage, just us two, from 15 April 2027. Our old dog died last year and we have no animals now. References attached.
    facts:
      occupants: 2
      rent: null
      move_date: 2027-04-15
      pets: false
      smoker: null
- name: small-business-grant
  facts:
    employees:
      type: integer
      question: How many people does the business employ?
      aliases:
      - staff
    turnover:
      type: money
      question: What is the annual turnover of the business?
      unit: GBP per year
      aliases:
      - revenue
      - sales
    started:
      type: date
      question: When did the business start trading?
    vat:
      type: boolean
      question: Is the business registered for VAT?
    prior_grant:
      type: boolean
      question: Has the business had a grant before?
  cases:
  - text: Our bakery opened its doors on 12 May 2018 and has seven on the payroll. We took £310,000 last year and are VAT registered. We've never had any grant and would like £8,000 for an oven.
    facts:
      employees: 7
      turnover: 310000
      started: 2018-05-12
      vat: true
      prior_grant: false
  - text: 'GROWTH FUND

      Headcount: 2

      Yearly sales: £64,000

      Trading since: 17/10/2023

      VAT number: Not registered

      Previous awards: £2,500 start-up grant

      Sum requested: £5,000'
    facts:
      employees: 2
      turnover: 64000
      started: 2023-10-17
      vat: false
      prior_grant: true
  - text: Visited bike shop. 3 full-time and 2 part-time staff. Takings £15,000 a month year round. Files VAT returns quarterly. Got a shopfront grant from us in 2024.
    facts:
      employees: 5
      turnover: 180000
      started: null
      vat: true
      prior_grant: true
  - text: 'About Fenwick Joinery

      Since our first day of business on 1 March 2009 we have grown to a team of 18, serving over 400 customers.

      Company no. 06812345 | VAT no. GB 912 4456 01'
    facts:
      employees: 18
      turnover: null
      started: 2009-03-01
      vat: true
      prior_grant: null
  - text: I started selling candles on 8 August 2025 and employ nobody. Sales were £19,000 for the past year, and I'm aiming for £50,000. I haven't signed up for VAT. This is my first ever request for funding.
    facts:
      employees: 0
      turnover: 19000
      started: 2025-08-08
      vat: false
      prior_grant: false
  - text: 'PRESS RELEASE

      Tidal Print, which employs 26 people in Hull, today reported annual revenue of £1.4 million. Its new press was bought with a £40,000 innovation grant received last June.'
    facts:
      employees: 26
      turnover: 1400000
      started: null
      vat: null
      prior_grant: true
  - text: 'Patel & Rowe Accountants

      Client: Moss Cafe, year to 31 March 2026

      Sales          £82,400

      Costs          £66,100

      Profit         £16,300

      The client is not VAT registered and has never received grant aid.'
    facts:
      employees: null
      turnover: 82400
      started: null
      vat: false
      prior_grant: false
  - text: My daughter's salon saw its first paying client on 4 November 2022 and has four staff. She applied for a grant once but was refused, so has never had one. She charges VAT on everything now.
    facts:
      employees: 4
      turnover: null
      started: 2022-11-04
      vat: true
      prior_grant: false
  - text: 'Business: Kite Tutors

      Incorporated: 14 January 2020

      First traded: 21 September 2020

      Staff on books: 9

      Registered for VAT: No (exempt)

      Public funding so far: Recovery grant, 2021'
    facts:
      employees: 9
      turnover: null
      started: 2020-09-21
      vat: false
      prior_grant: true
  - text: Hello, we're a garage with a dozen employees, going since the late nineties. We turn over about half to three quarters of a million depending on the year. Is the solar scheme still open?
    facts:
      employees: 12
      turnover: null
      started: null
      vat: null
      prior_grant: null
- name: sales-lead
  facts:
    seats:
      type: integer
      question: How many user licences does the company need?
      aliases:
      - users
    budget:
      type: money
      question: What is the company's yearly budget for the product?
      unit: USD per year
    region:
      type: choice
      question: Where is the company based?
      choices:
      - North America
      - Europe
      - Asia
      - Africa
      - South America
    demo:
      type: boolean
      question: Does the contact want a demo?
    decision_maker:
      type: boolean
      question: Can the contact approve the purchase?
  cases:
  - text: Hi, I own a freight firm in Rotterdam and sign off all spending. We need logins for 45 people and have $20,000 a year set aside. Could you walk us through the product live next week?
    facts:
      seats: 45
      budget: 20000
      region: Europe
      demo: true
      decision_maker: true
  - text: 'Web lead

      Head office: Toronto

      Users: 120

      Spend available: $4,000 per month

      Product demonstration: Yes please

      Buying role: Researcher, no sign-off

      Source: Webinar'
    facts:
      seats: 120
      budget: 48000
      region: North America
      demo: true
      decision_maker: false
  - text: Call w/ Kenji, Osaka HQ. 900 staff but only 30 would use it. Declined demo, just wants a quote. His CFO has to approve. No figure shared.
    facts:
      seats: 30
      budget: null
      region: Asia
      demo: false
      decision_maker: false
  - text: No need for a demonstration, I used your tool at my last job. Please invoice for 12 seats. The decision is mine and I have $6,500 a year for it. Wanjiru, Acacia Labs, Nairobi
    facts:
      seats: 12
      budget: 6500
      region: Africa
      demo: false
      decision_maker: true
  - text: 'NEWS: Verde Pagamentos, headquartered in São Paulo, has raised $18 million and will open a sales office in Madrid. The company serves 3,000 merchants and is reviewing its support software.'
    facts:
      seats: null
      budget: null
      region: South America
      demo: null
      decision_maker: null
  - text: I'm the assistant to our director, who makes the final call. She'd like me to book a demo for us both. We're a Denver company and would need somewhere between 50 and 80 licenses.
    facts:
      seats: null
      budget: null
      region: North America
      demo: true
      decision_maker: false
  - text: 'Trade show card

      Company base: Singapore

      Licences wanted: 200

      Approved funds: $22,500 a quarter

      Authority to buy: Yes

      Demo: Not wanted

      Follow up: February'
    facts:
      seats: 200
      budget: 90000
      region: Asia
      demo: false
      decision_maker: true
  - text: Spoke to Lena, who holds the purse strings and signs the contract. They pay a rival $35,000 a year now; budget for ours is $28,000 a year. 60 users. Asked to see it in action Thursday.
    facts:
      seats: 60
      budget: 28000
      region: null
      demo: true
      decision_maker: true
  - text: Hello from Lyon, where our agency is based. Eight designers and two managers would each need an account. We can spend $500 a month. Does it connect to our calendar?
    facts:
      seats: 10
      budget: 6000
      region: Europe
      demo: null
      decision_maker: null
  - text: Thanks, but we'll skip the demo as the videos covered it. I can't authorise anything myself, so I've passed the 25-seat quote to our board at head office in Lagos.
    facts:
      seats: 25
      budget: null
      region: Africa
      demo: false
      decision_maker: false
- name: vendor-check
  facts:
    cover:
      type: money
      question: How much public liability cover does the supplier have?
      unit: GBP
    expiry:
      type: date
      question: When does the supplier's insurance expire?
    payment_days:
      type: integer
      question: Within how many days does the supplier expect payment?
      unit: days
    iso:
      type: boolean
      question: Is the supplier certified to ISO 9001?
    subcontracts:
      type: boolean
      question: Does the supplier use subcontractors?
  cases:
  - text: Hi Pam, we carry £5 million public liability, good until 30 June 2027. Invoices are net 30. We've held ISO 9001 since 2016 and every job is done by our own staff. Regards, Mick
    facts:
      cover: 5000000
      expiry: 2027-06-30
      payment_days: 30
      iso: true
      subcontracts: false
  - text: 'SUPPLIER QUESTIONNAIRE

      PL limit: £2,000,000

      Policy ends: 14/11/2027

      Credit terms: 45 days

      ISO 9001: No

      Work passed to third parties: Yes, scaffolding'
    facts:
      cover: 2000000
      expiry: 2027-11-14
      payment_days: 45
      iso: false
      subcontracts: true
  - text: 'Stanmore Insurance

      Schedule for Apex Cleaning

      Employers'' liability    £10,000,000

      Public liability         £1,000,000

      Excess                         £500

      Period: 1 April 2026 to 31 March 2027'
    facts:
      cover: 1000000
      expiry: 2027-03-31
      payment_days: null
      iso: null
      subcontracts: null
  - text: Checked Greenway. Working towards ISO 9001, audit in May, no cert yet. Farms out tree work to two local firms. Wants paying within a fortnight. Insurance docs awaited.
    facts:
      cover: null
      expiry: null
      payment_days: 14
      iso: false
      subcontracts: true
  - text: 'Why choose Norland Lifts?

      We are ISO 9001 certified and never outsource. With £10m of public liability insurance and 35 engineers on call, you are in safe hands. Trade accounts get 60 days to pay.'
    facts:
      cover: 10000000
      expiry: null
      payment_days: 60
      iso: true
      subcontracts: false
  - text: I do the books for my husband's decorating firm. His public liability is for half a million and runs out on 9 September 2027. He has no ISO certificates and does all the work himself. We ask for payment in a week.
    facts:
      cover: 500000
      expiry: 2027-09-09
      payment_days: 7
      iso: false
      subcontracts: false
  - text: 'Vendor: Crest Catering

      Quality standard: ISO 9001:2015, current

      Subcontracting: see appendix C

      Insurance valid to: 28 February 2027

      Settlement: 28 days from invoice'
    facts:
      cover: null
      expiry: 2027-02-28
      payment_days: 28
      iso: true
      subcontracts: null
  - text: Dear buyer, your tender asks for £5m public liability; ours is presently £3m, ending 1 December 2027. Deliveries are subcontracted to a haulier. Our ISO 9001 certificate is enclosed.
    facts:
      cover: 3000000
      expiry: 2027-12-01
      payment_days: null
      iso: true
      subcontracts: true
  - text: 'Annual review: supplier let its ISO 9001 lapse in 2025 and won''t renew. Uses subbies for night cover. Terms unchanged at 21 days. Our spend last year £74,000.'
    facts:
      cover: null
      expiry: null
      payment_days: 21
      iso: false
      subcontracts: true
  - text: Thanks for the order. Delivery takes 10 days and payment is due 30 days after invoice. As requested, I confirm public liability of £2.5 million, with the policy in force through 31 August 2027.
    facts:
      cover: 2500000
      expiry: 2027-08-31
      payment_days: 30
      iso: null
      subcontracts: null
- name: pet-adoption
  facts:
    household_size:
      type: integer
      question: How many people live in your household?
    alone_hours:
      type: number
      question: How long would the animal be left alone each day?
      unit: hours per day
    animal:
      type: choice
      question: What kind of animal do you want to adopt?
      choices:
      - dog
      - cat
      - rabbit
    garden:
      type: boolean
      question: Do you have a garden?
    other_pets:
      type: boolean
      question: Do you already have pets?
  cases:
  - text: We've fallen for Bruno the beagle! It's me, my husband and our two boys, plus an elderly cat. There's a big fenced lawn out the back. He'd be on his own three hours a day.
    facts:
      household_size: 4
      alone_hours: 3
      animal: dog
      garden: true
      other_pets: true
  - text: 'ADOPTION FORM

      Looking for: Kitten

      People at home: 1

      Outdoor space: None, third-floor flat

      Current animals: None

      Time unattended daily: 6 hours

      Landlord consent: Yes'
    facts:
      household_size: 1
      alone_hours: 6
      animal: cat
      garden: false
      other_pets: false
  - text: 'Home check: couple, no one else resident. Secure garden, hutch ready. Want a bunny as company for the one they have. Both out 9 to 1 daily, house empty then.'
    facts:
      household_size: 2
      alone_hours: 4
      animal: rabbit
      garden: true
      other_pets: true
  - text: Writing for my gran, who lives by herself and has had no pets since her terrier died. She'd love an older cat. It would never be left alone as she doesn't go out. She has a small garden.
    facts:
      household_size: 1
      alone_hours: 0
      animal: cat
      garden: true
      other_pets: false
  - text: Hello, I share a flat with two friends and we'd like a greyhound. We have no garden but the park is five minutes off. It would be alone for 90 minutes a day at lunchtime.
    facts:
      household_size: 3
      alone_hours: 1.5
      animal: dog
      garden: false
      other_pets: null
  - text: 'Oakfield Veterinary Surgery

      Reference for Ms Imani Reid

      Ms Reid''s two cats are registered with us and fully vaccinated. We are glad to support her application to adopt a third cat from you.'
    facts:
      household_size: null
      alone_hours: null
      animal: cat
      garden: null
      other_pets: true
  - text: 'Species wanted: Rabbit (indoor)

      Adults: 2

      Kids: 3

      Garden: No

      Pets in the home: One hamster

      Hours left: varies, 2 to 7

      Heard about us: School fair'
    facts:
      household_size: 5
      alone_hours: null
      animal: rabbit
      garden: false
      other_pets: true
  - text: Caller after a puppy. First pet, has none now. Lives with her dad, just the two of them. Hoping to move somewhere with a garden, has none at present. Pup alone 5 hrs daily.
    facts:
      household_size: 2
      alone_hours: 5
      animal: dog
      garden: false
      other_pets: false
  - text: Dear rescue, we're a pet-free family of six with a walled garden, and can't agree between a dog and a cat. Could we visit on Sunday 24 January and meet a few of each?
    facts:
      household_size: 6
      alone_hours: null
      animal: null
      garden: true
      other_pets: false
  - text: Is Luna the tabby still available? I work eight-hour days but my neighbour would sit with her for much of it, so she'd only be by herself two hours a day. I can pay the £85 fee now.
    facts:
      household_size: null
      alone_hours: 2
      animal: cat
      garden: null
      other_pets: null
- name: volunteer-screening
  facts:
    age:
      type: integer
      question: How old is the volunteer?
      unit: years
    hours:
      type: number
      question: How many hours a week can the volunteer give?
      unit: hours per week
    start:
      type: date
      question: When can the volunteer start?
    drives:
      type: boolean
      question: Can the volunteer drive?
    convictions:
      type: boolean
      question: Does the volunteer have any criminal convictions?
  cases:
  - text: Hello, I'm 67, newly retired, and could give you six hours a week from 1 February 2027. I'm happy to drive my own car for deliveries. My record is spotless. Best, Alan
    facts:
      age: 67
      hours: 6
      start: 2027-02-01
      drives: true
      convictions: false
  - text: 'VOLUNTEER SIGN-UP

      Born: 23/07/2001

      Weekly availability: 4 hours

      Free from: 25 January 2027

      Driver: No

      Criminal record: None

      Interests: Shop, events'
    facts:
      age: 25
      hours: 4
      start: 2027-01-25
      drives: false
      convictions: false
  - text: Interviewed Kev, 44. Disclosed a 2018 theft conviction. Drives a van for work. Can do Tues and Thurs, 3 hrs each, every week. Available from 9 Feb 2027.
    facts:
      age: 44
      hours: 6
      start: 2027-02-09
      drives: true
      convictions: true
  - text: My son is 16 and needs to volunteer for his award. He can manage two hours every Saturday starting 23 January 2027. He can't drive, so I'd drop him off. I'm 48 and might help too.
    facts:
      age: 16
      hours: 2
      start: 2027-01-23
      drives: false
      convictions: null
  - text: 'ClearCheck Screening

      Result for: Maria Santos

      Date of birth: 2 December 1985

      Issued: 7 January 2027

      Convictions: none recorded

      Cautions: none recorded

      Reference 00418822'
    facts:
      age: 41
      hours: null
      start: null
      drives: null
      convictions: false
  - text: I'll be honest, I did eight months inside for fraud in my twenties. I'm 39 now and want to give something back, ten hours a week. I never learned to drive. I could begin in the spring.
    facts:
      age: 39
      hours: 10
      start: null
      drives: false
      convictions: true
  - text: 'Bridge Resettlement Service

      We recommend Mr Doyle, aged 52, who has completed his sentence for criminal damage. He holds a full driving licence and is free to join you on 15 March 2027.'
    facts:
      age: 52
      hours: null
      start: 2027-03-15
      drives: true
      convictions: true
  - text: Hi there, I used to do 12 hours a week at the hospice but can only offer you five. I've never been in trouble with the law. I drive and have a roomy estate if that's useful.
    facts:
      age: null
      hours: 5
      start: null
      drives: true
      convictions: false
  - text: 'Name: Wen Li

      Age last birthday: 30

      Time offered: 7 hours a fortnight

      Earliest date: 18/01/2027

      Convictions to declare:

      Languages: Mandarin, English'
    facts:
      age: 30
      hours: 3.5
      start: 2027-01-18
      drives: null
      convictions: null
  - text: 'Phone note: lady in her seventies keen on befriending, one three-hour afternoon a week. No longer able to drive because of her eyesight, will come by bus. Can begin 3 February 2027.'
    facts:
      age: null
      hours: 3
      start: 2027-02-03
      drives: false
      convictions: null
- name: student-bursary
  facts:
    income:
      type: money
      question: What is the total yearly income of the student's household?
      unit: GBP per year
    level:
      type: choice
      question: At what level is the student studying?
      choices:
      - further education
      - undergraduate
      - postgraduate
    distance:
      type: number
      question: How far does the student live from campus?
      unit: miles
    full_time:
      type: boolean
      question: Is the student studying full time?
    care_leaver:
      type: boolean
      question: Has the student ever been in local authority care?
  cases:
  - text: I'm in the second year of a full-time BSc and live at home, 14 miles from campus. Mum earns £18,000 and Dad £12,500, which is all we have. I've never been in care. Can I get help with fares?
    facts:
      income: 30500
      level: undergraduate
      distance: 14
      full_time: true
      care_leaver: false
  - text: 'BURSARY FORM

      Course: MA History

      Mode: Part-time

      Household income: £1,650 monthly

      Miles to campus, one way: 6.5

      Care experienced: No

      Fees: £4,900'
    facts:
      income: 19800
      level: postgraduate
      distance: 6.5
      full_time: false
      care_leaver: false
  - text: 'Tutor note: Jade, full-time A levels. Was fostered through the council from age 9, now in own flat 3 miles from college. Lives alone on £140 pw in total.'
    facts:
      income: 7280
      level: further education
      distance: 3
      full_time: true
      care_leaver: true
  - text: 'Westshire Council Leaving Care Team

      We confirm that Kyle Burns was looked after by this authority from 2016 to 2024. He is enrolled on your BA in Music, full time, and had a £2,000 setting-up grant.'
    facts:
      income: null
      level: undergraduate
      distance: null
      full_time: true
      care_leaver: true
  - text: I'm doing my PhD part time around the kids. My own pay is £11,000, and my wife's salary is on top of that. The drive to campus is 44 miles there and back, same road each way.
    facts:
      income: null
      level: postgraduate
      distance: 22
      full_time: false
      care_leaver: null
  - text: Our daughter has always lived with us and was never in care. She's on the full-time Level 2 hairdressing course at the college, nine miles away. Our family income is £26,400 a year.
    facts:
      income: 26400
      level: further education
      distance: 9
      full_time: true
      care_leaver: false
  - text: 'Student Finance assessment 2026/27

      Course                LLB Law (first degree)

      Attendance            Full time

      Household income      £22,180

      Maintenance loan      £10,544'
    facts:
      income: 22180
      level: undergraduate
      distance: null
      full_time: true
      care_leaver: null
  - text: I grew up in council children's homes and am finally resitting my GCSEs at college, part time, two evenings a week. I walk the mile and a half in. My partner and I have £23,000 a year between us.
    facts:
      income: 23000
      level: further education
      distance: 1.5
      full_time: false
      care_leaver: true
  - text: 'Student seen at desk. MSc Data Science. Household was on £52,000 until father''s redundancy; now £17,500 a year. Asked about care history: none. Commutes by train.'
    facts:
      income: 17500
      level: postgraduate
      distance: null
      full_time: null
      care_leaver: false
  - text: 'Name: Aaron Peck

      Study pattern: Part time, 50%

      Previously a looked-after child: Yes

      Home to campus: 11 miles

      Household income: awaiting P60

      Help needed with: Laptop'
    facts:
      income: null
      level: null
      distance: 11
      full_time: false
      care_leaver: true
- name: disability-parking
  facts:
    walk:
      type: number
      question: How far can the applicant walk without stopping?
      unit: metres
    age:
      type: integer
      question: How old is the applicant?
      unit: years
    role:
      type: choice
      question: Will the applicant use the badge as a driver or a passenger?
      choices:
      - driver
      - passenger
      - both
    aid:
      type: boolean
      question: Does the applicant use a walking aid?
    renewal:
      type: boolean
      question: Has the applicant held a badge before?
  cases:
  - text: I'm 78 and my badge runs out next month. I can manage 30 metres on my stick before I need a rest. I always drive myself, as there's no one to give me lifts. Yours, Edna Marsh
    facts:
      walk: 30
      age: 78
      role: driver
      aid: true
      renewal: true
  - text: 'BLUE BADGE FORM

      Date of birth: 19/03/1962

      Walking limit: 45 m

      Mobility equipment: None

      Travels as: Passenger

      Previous badge: No

      Condition: COPD'
    facts:
      walk: 45
      age: 64
      role: passenger
      aid: false
      renewal: false
  - text: Assessed today. Male, 59. Stopped after 20m using rollator. Drives on good days, otherwise wife drives him. Never had a badge. Lives 400m from the shops.
    facts:
      walk: 20
      age: 59
      role: both
      aid: true
      renewal: false
  - text: I'm applying for my mother, who is 91. I'm 63 and do all the driving; she just rides along. She gets about with a Zimmer frame. She has never had one of these badges.
    facts:
      walk: null
      age: 91
      role: passenger
      aid: true
      renewal: false
  - text: 'Elm Road Surgery

      Re: Mr Yusuf Demir, born 8 January 1970

      My patient has heart failure. He walks without any aid but must stop for breath after 50 metres. I support renewal of his badge.'
    facts:
      walk: 50
      age: 57
      role: null
      aid: false
      renewal: true
  - text: Two years ago I could do 500 metres, now it's 40 before the pain stops me. I don't use a stick or anything. The badge would be for when I drive to work. This is my first time applying.
    facts:
      walk: 40
      age: null
      role: driver
      aid: false
      renewal: false
  - text: 'Existing badge no.: 88213, expires 28 Feb 2027

      Applicant''s age: 46

      Driver or passenger: Both

      Aids used: Two crutches

      Distance before resting: 25 metres'
    facts:
      walk: 25
      age: 46
      role: both
      aid: true
      renewal: true
  - text: Our son Theo is seven and travels in the back of our car. He walks unaided but has no sense of danger near traffic. His old badge was lost when the car was stolen in December.
    facts:
      walk: null
      age: 7
      role: passenger
      aid: false
      renewal: true
  - text: Call from Mrs Innes, 83, asking about the £10 fee. Says she can walk somewhere between 20 and 80 metres depending on the day. Leans on a cane. Form sent in large print.
    facts:
      walk: null
      age: 83
      role: null
      aid: true
      renewal: null
  - text: Hello, following my stroke I can only go 15 metres at a stretch. I've given up my licence so my niece takes me everywhere in her car. What evidence do you need from me?
    facts:
      walk: 15
      age: null
      role: passenger
      aid: null
      renewal: null
- name: food-bank-referral
  facts:
    household_size:
      type: integer
      question: How many people are in the household?
    income:
      type: money
      question: What is the household's total weekly income?
      unit: GBP per week
    reason:
      type: choice
      question: What is the main cause of the crisis?
      choices:
      - benefit delay
      - job loss
      - illness
      - debt
    can_cook:
      type: boolean
      question: Does the household have cooking facilities?
    delivery:
      type: boolean
      question: Does the household need the parcel delivered?
  cases:
  - text: Hi, I was made redundant before Christmas and the cupboards are bare. It's me and my two kids, on £165 a week altogether. The cooker works fine. I can come and collect on Friday.
    facts:
      household_size: 3
      income: 165
      reason: job loss
      can_cook: true
      delivery: false
  - text: 'REFERRAL VOUCHER

      Adults: 2

      Children: 3

      Cause: Waiting for first benefit payment

      Money coming in: Nil

      Kitchen: Full

      Home drop-off: Required

      Agency: Sure Steps'
    facts:
      household_size: 5
      income: 0
      reason: benefit delay
      can_cook: true
      delivery: true
  - text: Single man on his own in B&B room, no means of cooking or heating food. £92 pw total. Loan repayments swallowing most of it. Will pick up in person.
    facts:
      household_size: 1
      income: 92
      reason: debt
      can_cook: false
      delivery: false
  - text: I'm asking for my neighbours, a couple with no one else at home. He's off work having chemo, which is why they're short, and neither can get out, so it would need bringing round. They get £1,040 a month in all.
    facts:
      household_size: 2
      income: 240
      reason: illness
      can_cook: null
      delivery: true
  - text: 'St Anne''s Advice Centre

      Please assist Ms Okoro and her baby, a household of two. Her benefit claim has been held up for five weeks. She should get £210 a week once it is paid. Her hostel has no kitchen or appliances.'
    facts:
      household_size: 2
      income: null
      reason: benefit delay
      can_cook: false
      delivery: null
  - text: There's four of us. I get £180 a week and my wife £95, that's everything. It's the catalogue and card debts that have sunk us. We've an oven and hob. My brother will run me over to fetch it.
    facts:
      household_size: 4
      income: 275
      reason: debt
      can_cook: true
      delivery: false
  - text: 'Number to feed (whole household): 6

      Total income: £640 per fortnight

      Why referred: Main earner dismissed

      Able to cook at home: Yes

      Collection or delivery: Delivery'
    facts:
      household_size: 6
      income: 320
      reason: job loss
      can_cook: true
      delivery: true
  - text: 'Ward discharge note: lives alone, unable to work or buy food owing to pneumonia. Housebound for 3 weeks, please bring parcel to door. No cooker, microwave or kettle at address.'
    facts:
      household_size: 1
      income: null
      reason: illness
      can_cook: false
      delivery: true
  - text: Hello, the factory shut and my job went with it. I'm sleeping in my car so I've nothing to cook on. I can walk to the church hall for the parcel. I used to clear £430 a week.
    facts:
      household_size: null
      income: null
      reason: job loss
      can_cook: false
      delivery: false
  - text: 'School welfare referral: family of seven, all at one address. Total income £19,760 a year. Mum didn''t want to say what has gone wrong. Please include nappies, size 4.'
    facts:
      household_size: 7
      income: 380
      reason: null
      can_cook: null
      delivery: null
