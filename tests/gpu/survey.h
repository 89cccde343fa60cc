/* What states.c needs of an API: driver_survey.c is one, and runtime_survey.c the other. */
#pragma once

/* Asks every question, good and bad, into the transcript. */
void survey(void);

void initialise(void);
int reset_device(void); /* 0 for success */
