" Colours, indents and edits the files after the first argument, which is Vim's runtime folder.
let $VIMRUNTIME = argv(0)
let &runtimepath = argv(0)
set encoding=utf-8 nomodeline shiftwidth=3 expandtab
filetype indent on
syntax on

function s:Tally(items)
  let counts = {}
  for item in a:items
    let counts[item] = get(counts, item, 0) + 1
  endfor
  return sort(map(items(counts), {_, pair -> printf('%6d %s', pair[1], pair[0])}))
endfunction

function s:Colours()
  let names = []
  for row in range(1, line('$'))
    let names += map(range(1, col([row, '$']), 8), {_, at -> synIDattr(synID(row, at, 1), 'name')})
  endfor
  return names
endfunction

for s:file in argv()[1:]
  enew!
  call setline(1, readfile(s:file))
  let &filetype = fnamemodify(s:file, ':e')
  call writefile(s:Tally(s:Colours()), 'out', 'a')
  silent normal! gg=G
  silent %substitute/\<\(\l\+\)_\(\l\+\)\>/\1\u\2/ge
  silent global/(/execute "normal! f(%a // end\<Esc>0wyiwA \<C-R>0\<Esc>gUiw"
  call writefile(s:Tally(split(join(getline(1, '$')), '\W\+')), 'out', 'a')
  silent %sort iu
  call writefile(getline(1, '$'), 'out', 'a')
endfor
qall!
