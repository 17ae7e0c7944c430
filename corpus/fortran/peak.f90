!#: finds top scan|reduction operator=max
!#: exact
subroutine peak(n, x, top, at)
  implicit none
  integer, intent(in) :: n
  real, intent(in) :: x(0:n)
  real, intent(out) :: top
  integer, intent(out) :: at
  integer :: i
  top = x(0)
  at = 0
  do i = 1, n
    if (x(i) > top) then
      top = x(i)
      at = i
    end if
  end do
end subroutine
