! Nothing depends on a front end, and a routine may have several entries.
! { dg-options "-fno-inline -fno-ipa-cp" }
subroutine often(n)
  n = n + 1
end subroutine

subroutine seldom(n)
  n = n + 100
end subroutine

subroutine upper(n)
  call seldom(n)
  entry lower(n)
  call often(n)
end subroutine

program entries
  n = 0
  do i = 1, 10000
    if (mod(i, 10) == 0) then
      call upper(n)
    else
      call lower(n)
    end if
  end do
  print *, n
end program

! { dg-final { call-total seldom 1000 } }
! { dg-final { call-total often 10000 } }
