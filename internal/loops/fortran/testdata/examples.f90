! Each test subroutine is compared with gfortran, bit for bit.
module kinds
  use, intrinsic :: iso_fortran_env, only: real64, long => int64
  implicit none
  private
  integer, parameter, public :: dp = real64, sp = selected_real_kind(6, 30), i8 = long
  real(dp), parameter, public :: weights(0:2) = [0.25_dp, 0.5_dp, 0.125_dp]
  public :: clamp, smooth
contains
  pure function clamp(x, low, high) result(y)
    real(dp), intent(in) :: x, low, high
    real(dp) :: y
    y = low
    if (x < low) return
    y = merge(high, x, x > high)
  end function

  subroutine smooth(v, by)
    real(dp), intent(inout) :: v(0:)
    real(dp), value :: by
    integer :: k
    by = by / 2
    do k = 1, ubound(v, 1)
      v(k) = v(k) + by * v(k-1) + size(v)
    end do
  end subroutine
end module

subroutine test_mixed(n, x, d, wild, y, m)
  use kinds
  real(sp) :: x(*)
  real(dp) :: d(*), y(24)
  integer :: wild(*)
  integer(i8) :: m(24)
  do i = 1, n
    y(i) = x(i) * 0.1 + d(i) * 0.1d0 + i / 2 - x(i)**2 + (d(i) + 0.1)**5 + 2.0**(-2) * (-1)**i
    y(i+8) = -d(i)**2 + sqrt(abs(x(i))) + real(d(i) / 3) + 4 * atan(1.0_dp) + epsilon(x) + 1.e-1_dp
    m(i) = wild(i) * wild(i+1) + 1_i8 + 2**i
    m(i+8) = d(i) * 3
  end do
end subroutine

subroutine test_intrinsics(n, x, k, wild, y, m)
  real(8) :: x(24), y(24)
  integer :: k(24), wild(24), m(24)
  do i = 1, n
    y(i) = sign(1.5d0, x(i)) + dim(x(i), x(i+1)) + dmax1(x(i), x(i+1), 1d0) * min(x(i), -0.1d0) + aint(x(i)) + anint(x(i)) * 3
    m(i) = mod(k(i), 4) + 10 * modulo(k(i), -4) + 100 * isign(2, k(i)) + nint(x(i)) * 7 + floor(x(i)) + ceiling(x(i)) * 3
    m(i+8) = ieor(ishft(wild(i), k(i)), iand(not(wild(i)), ior(k(i), 5))) + shifta(wild(i), 3) + ishft(wild(i), -2)
    m(i+16) = merge(huge(1), int(x(i)), btest(wild(i), 2) .neqv. .not. x(i) >= 0 .and. k(i) /= 0)
  end do
end subroutine

subroutine test_complex(n, x, y)
  double precision x(24), y(24)
  complex*16 z, w, t(8)
  z = (1, 0.5)
  do i = 1, n
    w = dcmplx(x(i), x(i+1) + 0.125d0)
    z = z * w + conjg(z) / w - (0d0, 1d0)
    t(i) = z**2 * 0.5d0 + cmplx(0.1d0, i) + cmplx(0.1d0, kind=8)
    y(i) = dble(t(i))
    y(i+8) = aimag(t(i))
  end do
end subroutine

subroutine test_sections(n, x, a, y)
  real(8) :: x(-1:22), a(24, 0:23), y(24)
  x(1:n) = x(0:n-1) + x(1:n)
  y(n:1:-1) = y(:n) / (x(1) + 100)
  y(2:2*n:2) = y(2:2*n:2) * a(2, 1:n)
  a(1:n, 1:2) = a(2:n+1, 0:1) - 1
  y(20:22) = (/ y(22), y(21), y(20) /)
  do j = 3, n
    a(:, j) = a(:, j-1) + max(a(:, j), 0.5d0)
  end do
end subroutine

subroutine test_reductions(n, x, wild, a, y, m)
  real(8) :: x(24), wild(24), a(24, 24), y(24)
  integer :: m(24)
  y(1) = sum(x(1:n)) + product(x(2:n), mask=x(2:n) > 0) + dot_product(x(1:n), a(1:n, 2))
  y(2) = maxval(wild(1:3) + 0.125d0)
  y(3) = minval(x(4:n) + 0.125d0)
  y(9:8+n) = sum(a(1:n, 1:3), dim=2)
  m(1) = maxloc(wild(1:n), 1) + 100 * minloc(m(4:n+3), dim=1) + 10000 * maxloc(wild(1:2), 1)
  m(2) = count(x(1:n) > 1)
  m(3) = merge(1, 0, any(x(1:n) > 4)) + merge(2, 0, all(x(1:n) > -4)) + maxval(m(4:n))
end subroutine

subroutine test_where(n, x, y)
  real(8) :: x(24), y(24)
  where (x(1:n) > 1)
    x(1:n) = -x(2:n+1)
    y(1:n) = 1
  elsewhere (y(1:n) > 0)
    y(1:n) = -2
  elsewhere
    y(1:n) = x(1:n)
  end where
end subroutine

subroutine test_control(n, k, m, last)
  integer :: k(24), m(24)
  rows: do i = 1, n
    select case (k(i))
    case default
      m(i) = 1
    case (:-5, 7)
      cycle rows
    case (1:3)
      m(i) = 2
    end select
    check: if (k(i) > 0) then
      if (m(i) == 1) exit check
      m(i) = m(i) * 5
    else if (k(i) == 0) then
      exit
    end if check
    m(i) = m(i) + &  ! a comment
      ! and another
      & 10; m(i+8) = i
  end do rows
  last = i
  i = n
  do while (i > 1)
    m(i+16) = m(i+15); i = i - 2
  end do
  do concurrent (i = 1:n, k(i) > 0)
    k(i) = i
  end do
  last = last * 100 + i
end subroutine

subroutine test_calls(n, x, a)
  use kinds, only: dp, clamp, w => weights, smooth
  real(dp) :: x(24), a(24, 24), level
  real(dp), allocatable :: work(:)
  allocate(work(0:n))
  level = 0
  do i = 0, n
    level = clamp(high=2.0_dp, low=-1.0_dp, x=level + x(i+1) * w(mod(i, 3)))
    call keep
  end do
  call smooth(a(2, 3:n), level)
  call add(n, work(1), a(2, 1))
  deallocate(work)
contains
  subroutine keep
    work(i) = level
  end subroutine
end subroutine

subroutine add(n, from, to)
  real(8) from(*), to(n)
  do i = 1, n
    to(i) = to(i) + from(i)
  end do
end
