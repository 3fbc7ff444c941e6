seen-requests = Requests at recording ({ $count })
seen-requests-hint = Choose one to start a request step from it. A recording keeps no ids, query or body, so fill those in.
report-request = Request
report-request-unanswered = No reply
