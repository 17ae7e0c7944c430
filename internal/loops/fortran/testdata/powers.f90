! Whole powers, whose bits depend on the order of the products. See native.Examples for the arguments.

subroutine test_variable(n, x, d, k, wild, y, e)
  integer :: n, k(*), wild(*), i
  real :: x(*), y(*)
  real(8) :: d(*), e(*)
  do i = 1, n
    y(i) = (x(i) + 0.1)**(k(i) * 3)
    y(i+8) = 1.0001**(k(i) * 2333)
    y(i+16) = (-0.99999994)**wild(i)
    e(i) = (d(i) + 0.1d0)**(i - n / 2) * (-1d0)**i
    e(i+8) = (1 + d(i) * 1d-10)**wild(i)
  end do
end

subroutine test_kinds(n, wildx, long, short, y)
  integer :: n, i
  integer(8) :: long(*)
  integer(1) :: short(*)
  real :: wildx(*), y(*)
  do i = 1, n
    y(i) = (wildx(i) * 1.1)**long(i)
    y(i+8) = (wildx(i) * 1.1)**short(i)
    y(i+16) = 1.1**(short(i) * 64_1)
  end do
end

subroutine test_constant(n, x, wild, y, e)
  integer :: n, i
  real :: x(*), y(*), v
  real(8) :: wild(*), e(*), w
  do i = 1, n
    v = x(i) + 1.1
    w = wild(i) * 1.1d0
    y(i) = v**(-7)
    y(i+8) = v**(-7_8)
    y(i+16) = v**23 - v**(-2)
    e(i) = w**0 + w**1 + w**(-1)
    e(i+8) = w**15
    e(i+16) = w**(-100)
  end do
end

subroutine test_folded(n, y, e)
  integer :: n, i
  real, parameter :: rate = 1.0001
  real :: y(*), grown, v
  real(8) :: e(*)
  complex(8) :: z
  grown(v) = v**21000
  do i = 1, n
    y(i) = rate**21000
    y(i+8) = grown(rate)
    y(i+16) = (-rate)**(-333) + 0.5**2000000000
    e(i) = 10d0**(-300)
    z = (0.3d0, 1.1d0)**(-41)
    e(i+8) = real(z)
    e(i+16) = aimag(z)
  end do
end

subroutine test_integers(n, j, k, wild, long, m)
  integer :: n, j(*), k(*), wild(*), i
  integer(8) :: long(*), m(*)
  do i = 1, n
    m(i) = mod(j(i), 4)**k(i) + 3**wild(i) + (-1)**k(i)
    m(i+8) = j(i)**long(i) + 2**k(i)
    m(i+16) = mod(j(i), 3)**(-3) + mod(j(i), 3)**(-1) + j(i)**21 + j(i)**0 + 2**(-1) + 3**i
  end do
end

subroutine test_complex(n, wild, b, k, y, e)
  integer :: n, k(*), i
  real :: wild(*), b(*), y(*)
  real(8) :: e(*)
  complex :: c
  complex(8) :: z
  do i = 1, n
    c = cmplx(wild(i), b(i))**k(i)
    y(i) = real(c)
    y(i+8) = aimag(c)
    z = cmplx(b(i) + 0.1d0, b(i+1), 8)
    z = z**(-5) + z**7 + z**(-1) + z**0 + z**1 + (0d0, 1d0)**i
    e(i) = real(z)
    e(i+8) = aimag(z)
  end do
end

subroutine test_arrays(n, x, k, y)
  integer :: n, k(n)
  real :: x(n), y(24)
  y(1:n) = (x + 0.1)**k
  y(9) = sum(1.1**k(n:1:-1))
  where (k > 0) x = (x(n:1:-1) + 0.1)**40
end
