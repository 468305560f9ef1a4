<?xml version="1.0" encoding="UTF-8"?>
<job-scheduling-data xmlns="http://www.quartz-scheduler.org/xml/JobSchedulingData" version="2.0">
<schedule>
<job><name>clean</name><group>g</group><description>d</description><job-class>org.example.Clean</job-class>
<job-data-map><entry><key>days</key><value>30</value></entry></job-data-map></job>
<trigger><cron><name>c</name><job-name>clean</job-name><job-group>g</job-group><misfire-instruction>MISFIRE_INSTRUCTION_DO_NOTHING</misfire-instruction><cron-expression>0 15 10 ? * 6L</cron-expression><time-zone>UTC</time-zone></cron></trigger>
<trigger><simple><name>s</name><job-name>clean</job-name><job-group>g</job-group><start-time>2027-03-01T09:00:00</start-time><repeat-count>5</repeat-count><repeat-interval>90000</repeat-interval></simple></trigger>
<trigger><calendar-interval><name>i</name><job-name>clean</job-name><job-group>g</job-group><priority>7</priority><repeat-interval>2</repeat-interval><repeat-interval-unit>WEEK</repeat-interval-unit></calendar-interval></trigger>
</schedule>
</job-scheduling-data>
