subroutine smooth(old, new, size)
  integer, intent(in) :: size
  real, intent(in) :: old(size)
  real, intent(out) :: new(size)
  integer :: i
  !$omp parallel do
  do i = 2, size - 1
    new(i) = (old(i - 1) + old(i) + old(i) + old(i + 1)) / 4
  end do
end subroutine
