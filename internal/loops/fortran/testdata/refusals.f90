subroutine prints(n, x)
  real x(n)
  do i = 1, n
    write (*, '(a)') 'it''s ! &', x(i)  ! refused statement: WRITE
  end do
end
subroutine calls(n, x)
  real x(n)
  do i = 1, n
    x(i) = bessel(x(i))  ! refused call: bessel
  end do
end
subroutine hides(n, x, sqrt)
  real x(n)
  do i = 1, n
    x(i) = sqrt(x(i))  ! refused call: sqrt
  end do
end
subroutine remainder(n, x)
  real x(n)
  do i = 1, n
    x(i) = mod(x(i), 2.0)  ! refused call: mod is not modelled for these
  end do
end
subroutine imports(n, x)
  use constants
  integer i
  real x(n)
  do i = 1, n
    x(i) = pi  ! refused type: the module constants
  end do
end
subroutine strict(n, x)
  implicit none
  integer n
  real x(n)
  do i = 1, n  ! refused type: i is not declared
  end do
end
subroutine quadruple(n, x)
  real(16) x(n)
  do i = 1, n
    x(i) = 0  ! refused type: this kind of real
  end do
end
subroutine overlaid(n, x)
  real x(n), a(9), b(9)
  equivalence (a(2), b(1))
  do i = 1, n
    a(i) = b(i)  ! refused pointer: EQUIVALENCE
  end do
end
subroutine points(x)
  real, pointer :: x(:)
  do i = 1, 9
    x(i) = 0  ! refused type: pointer
  end do
end
subroutine drifts(s)
  do t = 0, 1  ! refused type: not an integer
    s = s + t
  end do
end
subroutine repeats(n, x)
  real x(n)
  do i = 1, n
10  x(i) = x(i) / 2
    if (x(i) > 1) goto 10  ! refused goto: backward
  end do
end
subroutine unbounded(x)
  real x(*)
  x = 0  ! refused type: the bounds of x
end
subroutine unclosed(n, x)
  real x(n)
  do i = 1, n  ! refused syntax: no END DO
    x(i) = 0
end
subroutine includes(n, x)
  include 'sizes.h'  ! refused syntax: INCLUDE
  do i = 1, n
  end do
end
subroutine misspelt(n, x)
  real x(n)
  do i = 1, n
    x(i) = 2 * / 3  ! refused statement: expected an expression
  end do
end

subroutine masked_power(n, k, x)
  integer :: k(n)
  real :: x(n)
  do i = 1, n
    where (k /= 0) x = x**(i / k) ! refused statement: a statement of its own
  end do
end

subroutine vast_power(n, x)
  real :: x(n)
  do i = 1, n
    x(i) = 1.5**2000000000 ! refused type: too large
  end do
end
