unsigned long tally(unsigned long rounds, unsigned long period);
