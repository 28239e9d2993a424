project('tally', 'c')
executable('app', 'app.c', link_with: shared_library('tally', 'tally.c'))
