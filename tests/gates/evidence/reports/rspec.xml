<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="rspec" tests="4" skipped="1" failures="1" errors="0" time="0.054234" timestamp="2026-12-26T21:43:35+00:00" hostname="vm">
<properties/>
<testcase classname="spec.a_spec" name="Cart #total adds up" file="./spec/a_spec.rb" time="0.000281"></testcase>
<testcase classname="spec.a_spec" name="Cart #total fails" file="./spec/a_spec.rb" time="0.035816"><failure message="
expected: 2
     got: 1

(compared using ==)
" type="RSpec::Expectations::ExpectationNotMetError">Failure/Error: RSpec.describe(&apos;Cart&apos;){ describe(&apos;#total&apos;){ it(&apos;adds up&apos;){}; it(&apos;fails&apos;){expect(1).to eq 2}; xit(&apos;later&apos;){}; it { expect(1).to eq 1 } } }

  expected: 2
       got: 1

  (compared using ==)
./spec/a_spec.rb:1:in `block (3 levels) in &lt;top (required)&gt;&apos;</failure></testcase>
<testcase classname="spec.a_spec" name="Cart #total later" file="./spec/a_spec.rb" time="0.000028"><skipped/></testcase>
<testcase classname="spec.a_spec" name="Cart #total is expected to eq 1" file="./spec/a_spec.rb" time="0.000283"></testcase>
</testsuite>
