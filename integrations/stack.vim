" Puts Stack's remarks, and stack-scan's text, in the quickfix list. Source this from your vimrc.
let &errorformat = join([
      \ '%-G%\s%#%\d%# |%.%#',
      \ '%I%f:%l:%c: remark: cause: %m [-Rpass=stack]',
      \ '%W%f:%l:%c: remark: %m [-Rpass=stack]',
      \ '%I%f:%l:%c: note: cause: %m',
      \ '%W%f:%l:%c: warning: %m',
      \ &errorformat,
      \ ], ',')
